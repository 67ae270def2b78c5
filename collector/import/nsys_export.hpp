#pragma once

#include <string>

#include "import/scratch_folder.hpp"

namespace kernscope::import {

/// Has the `nsys` on PATH convert a report, whose name ends in .nsys-rep or .qdrep, to a database
/// in the folder. Returns the database's path. If there is no nsys, the Error gives the command
/// to run on `shown_name`.
std::string export_with_nsys(const std::string& report, const std::string& shown_name,
                             const ScratchFolder& folder);

}  // namespace kernscope::import
