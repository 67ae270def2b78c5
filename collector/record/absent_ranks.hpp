#pragma once

#include "model/catalog.hpp"

namespace kernscope::record {

/// Leaves word in a new spool if kernscope itself was started as a rank.
void remember_own_rank(const std::string& spool_folder);

/// Names that rank and its job's size. A killed run's file needs that too, so it comes first.
void note_own_rank(const std::string& spool_folder, model::Catalog& catalog);

/// Says so if a launcher has started ranks on other machines, where they went unrecorded.
void note_absent_ranks(const std::string& spool_folder, model::Catalog& catalog);

}  // namespace kernscope::record
