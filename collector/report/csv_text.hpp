#pragma once

#include "report/output.hpp"

namespace kernscope::report {

/// A spreadsheet would run such a cell, even in quotes.
bool looks_like_formula(std::string_view text);

/// A quoted CSV cell that neither a terminal nor a spreadsheet takes for anything but text.
void write_csv_text(std::string_view text, Output& out);

}  // namespace kernscope::report
