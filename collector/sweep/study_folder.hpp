// A study on disk: study.json, and a folder under runs/ for each attempt. No file is ever changed,
// so shards on several machines can share one study.
#pragma once

#include "sweep/study.hpp"

namespace kernscope::sweep {

Study read_study(const std::string& folder);

/// Starts the study, or opens it if it is there. Fails if the folder holds anything else.
Study open_study(const std::string& folder, const Plan& plan);

/// A new folder for an attempt at this run.
std::string claim_run_folder(const std::string& study, const Result& run);

/// Into its folder, whole or not at all, and safe from a crash.
void save_result(const Result& result);

}  // namespace kernscope::sweep
