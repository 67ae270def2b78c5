#pragma once

#include "model/catalog.hpp"

namespace kernscope::record {

/// Leaves word in a new spool if kernscope itself was started as a rank.
void remember_own_rank(const std::string& spool_folder);

/// Names that rank or, once the program has started a job of its own, those that are on other
/// machines. For every commit, as a killed run's file needs it too.
void note_ranks(const std::string& spool_folder, model::Catalog& catalog);

/// Says so if a launcher has ended without starting a rank on this machine.
void note_absent_job(const std::string& spool_folder, model::Catalog& catalog);

}  // namespace kernscope::record
