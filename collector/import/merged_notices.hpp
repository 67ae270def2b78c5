// What several files have to tell, told once and with the ranks that it concerns.
#pragma once

#include <span>

#include "model/recording.hpp"

namespace kernscope::import {

inline constexpr char failed_ranks_id[] = "failed-ranks";

/// One for each id, and one that lists the job's ranks which no file holds.
std::vector<model::Notice> merged_notices(std::span<const model::Recording> recordings);

/// What a later merge needs of that, so as to miss no rank that is here.
std::vector<model::JobEntry> merged_job(std::span<const model::Recording> recordings);

/// The worst: a kill before a failure, and that before success.
std::string merged_ending(std::span<const model::Recording> recordings);

}  // namespace kernscope::import
