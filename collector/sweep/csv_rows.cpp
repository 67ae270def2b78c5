// Written out, since no CSV library is packaged by both Debian and conda-forge.
#include "sweep/csv_rows.hpp"

#include <algorithm>

namespace kernscope::sweep {
namespace {

class Reader {
 public:
  Reader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  bool is_done() const { return rest_.empty(); }

  std::vector<std::string> row() {
    std::vector<std::string> cells;
    rest_ = after_blanks(rest_);
    if (!ends_line(rest_)) {
      do cells.push_back(cell());
      while (take(separator_));
    }
    take('\r');
    take('\n');
    return cells;
  }

 private:
  std::string cell() {
    rest_ = after_blanks(rest_);
    std::string text;
    if (!take('"')) {
      while (!ends_cell(rest_)) text += next();
      return text.erase(text.find_last_not_of(" \t") + 1);
    }
    while (!is_done()) {
      if (rest_.starts_with("\r\n")) next();
      const char letter = next();
      if (letter == '"' && !take('"') && ends_cell(after_blanks(rest_))) break;
      text += letter;
    }
    rest_ = after_blanks(rest_);
    return text;
  }

  static bool ends_line(std::string_view at) {
    return at.empty() || at[0] == '\r' || at[0] == '\n';
  }
  bool ends_cell(std::string_view at) const { return ends_line(at) || at[0] == separator_; }

  std::string_view after_blanks(std::string_view at) const {
    return at.substr(std::min(at.size(), at.find_first_not_of(separator_ == '\t' ? " " : " \t")));
  }

  char next() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  bool take(char letter) {
    const bool found = rest_.starts_with(letter);
    if (found) next();
    return found;
  }

  std::string_view rest_;
  char separator_;
};

}  // namespace

Rows csv_rows(std::string_view text, char separator) {
  Rows rows;
  for (Reader reader(text, separator); !reader.is_done();) rows.push_back(reader.row());
  return rows;
}

}  // namespace kernscope::sweep
