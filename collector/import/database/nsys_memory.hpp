#pragma once

#include "import/database/nsys_places.hpp"
#include "import/intake.hpp"

namespace kernscope::import {

/// What `nsys profile --cuda-memory-usage=true` adds.
void read_nsys_memory(Tables& tables, NsysPlaces& places, Intake& intake);

/// The command that nsys ran, and nothing else of its settings; empty if unknown.
std::string read_nsys_command(Tables& tables);

}  // namespace kernscope::import
