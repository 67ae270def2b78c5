// Several files that are taken together.
#pragma once

#include <span>

#include "model/recording.hpp"

namespace kernscope::import {

std::vector<model::Recording> open_all(std::span<const std::string> paths,
                                       const Progress& progress);

/// A lone one is given back as it is.
model::Recording merged(std::vector<model::Recording> recordings, const Progress& progress);

/// "rank0.json and 3 other files".
std::string name_of_files(std::span<const std::string> paths);

}  // namespace kernscope::import
