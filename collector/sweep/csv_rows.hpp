#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope::sweep {

using Rows = std::vector<std::vector<std::string>>;

/// One for each line, the empty ones included. Blanks round a cell are dropped, and a quote that
/// neither opens nor closes one is text.
Rows csv_rows(std::string_view text, char separator);

}  // namespace kernscope::sweep
