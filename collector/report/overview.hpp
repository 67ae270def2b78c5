#pragma once

#include "report/formats.hpp"

namespace kernscope::report {

/// The default report: one screen.
void write_overview(const Report& report, Output& out);

}  // namespace kernscope::report
