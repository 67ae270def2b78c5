#pragma once

#include "import/database/nsys_places.hpp"
#include "import/intake.hpp"

namespace kernscope::import {

/// Reads CPU samples and calls of the OS runtime as samples: those of main threads, and of threads
/// that call CUDA, so all other events come first.
void read_nsys_stacks(Tables& tables, Strings& strings, NsysPlaces& places, Intake& intake);

}  // namespace kernscope::import
