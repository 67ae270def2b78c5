#pragma once

#include "report/table.hpp"

namespace kernscope::report {

bool has_shapes(const analysis::Summary& summary);

// These two need a summary that has them.
void write_shapes(const analysis::Summary& summary, const Screen& screen, Output& out);
Section outlier_section(const analysis::Summary& summary);

/// The outliers that cost most, if they have a cause and matter; else empty.
std::string outlier_sentence(const analysis::Summary& summary);

/// A shell command, broken between words with backslashes. A long word stays whole.
Lines command_lines(std::string_view command, int width);

}  // namespace kernscope::report
