#pragma once

#include "import/database/tables.hpp"
#include "import/intake.hpp"

namespace kernscope::import {

void read_nsys(Tables& tables, Intake& intake);
void read_nvprof(Tables& tables, Intake& intake);

}  // namespace kernscope::import
