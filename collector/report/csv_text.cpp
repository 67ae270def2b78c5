#include "report/csv_text.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace kernscope::report {

bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

void write_csv_text(std::string_view text, Output& out) {
  std::string escaped;
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (!std::all_of(text.begin(), text.end(), is_plain)) text = escaped = printable(text);
  out.put('"');
  if (looks_like_formula(text)) out.put('\'');
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    out.write(text.substr(0, quote));
    out.write("\"\"");
    text.remove_prefix(quote + 1);
  }
  out.write(text);
  out.put('"');
}

}  // namespace kernscope::report
