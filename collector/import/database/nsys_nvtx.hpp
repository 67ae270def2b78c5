#pragma once

#include "import/database/nsys_places.hpp"
#include "import/intake.hpp"

namespace kernscope::import {

/// Reads NVTX ranges, marks and thread names. A range that was never closed ends with the run, so
/// the other events come first.
void read_nsys_nvtx(Tables& tables, Strings& strings, NsysPlaces& places, Intake& intake);

}  // namespace kernscope::import
