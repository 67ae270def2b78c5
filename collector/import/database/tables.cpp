#include "import/database/tables.hpp"

#include <algorithm>

#include "store/untrusted.hpp"
#include "support/error.hpp"

namespace kernscope::import {
namespace {

// Rows refer to strings by id, so a small file could spell out a long one without end.
constexpr std::int64_t max_text_expansion = 500;

}  // namespace

Tables::Tables(const std::string& path, Progress progress)
    : database_(store::open_foreign(path)),
      scanner_({path, store::Database::Access::foreign}),
      progress_(std::move(progress)),
      pages_(database_.integer("PRAGMA page_count")) {}

std::vector<std::string> Tables::columns(std::string_view table) {
  const auto known = columns_.find(table);
  if (known != columns_.end()) return known->second;
  return columns_.emplace(table, store::columns_of(database_, table)).first->second;
}

bool Tables::has_rows(std::string_view table) {
  return has(table) && database_.integer(fmt::format("SELECT 1 FROM {} LIMIT 1", table)) != 0;
}

void Tables::report_progress(std::int64_t pages_read) {
  progress_(std::min(1.0, static_cast<double>(pages_read) / static_cast<double>(pages_)));
}

std::optional<double> Column::real() const {
  const RowBatch::Cell& held = cell();
  if (held.spelling == RowBatch::Cell::null) return std::nullopt;
  if (held.spelling == RowBatch::Cell::whole) return static_cast<double>(held.integer);
  return rows_->batch_.spellings[held.spelling].real;
}

// SQLite gives 0 for whatever is no number.
void Column::check_is_number() const {
  if (text().find_first_not_of("0123456789.e-") == std::string_view::npos) return;
  const std::string& expression = rows_->expressions_[index_];
  fail("its table {} holds text where {} should be a number", rows_->table_,
       expression.substr(expression.find('.') + 1));
}

std::string_view Column::text() const {
  const RowBatch::Cell& held = cell();
  if (held.spelling == RowBatch::Cell::null) return "";
  if (held.spelling == RowBatch::Cell::whole) {
    return rows_->digits_[index_] = std::to_string(held.integer);
  }
  const RowBatch::Spelling& spelling = rows_->batch_.spellings[held.spelling];
  return std::string_view(rows_->batch_.text).substr(spelling.start, spelling.size);
}

Rows::Rows(Tables& tables, std::string table, std::string clause)
    : tables_(tables), table_(std::move(table)), clause_(std::move(clause)) {
  if (tables_.has_rows(table_)) columns_ = tables_.columns(table_);
}

bool Rows::has(std::string_view name) const {
  return !name.empty() && std::ranges::find(columns_, name) != columns_.end();
}

Column Rows::column(std::string_view name, std::string_view other_name) {
  if (!has(name) && !has(other_name)) return {*this, -1};
  return joined(fmt::format("{}.\"{}\"", table_, has(name) ? name : other_name));
}

Column Rows::required(std::string_view name, std::string_view other_name) {
  if (!columns_.empty() && !has(name) && !has(other_name)) {
    fail("its table {} has no column {}", table_, name);
  }
  return column(name, other_name);
}

Column Rows::joined(std::string_view expression) {
  expressions_.emplace_back(expression);
  return {*this, static_cast<int>(expressions_.size()) - 1};
}

bool Rows::next_batch() {
  if (columns_.empty()) return false;
  if (!scan_) {
    if (expressions_.empty()) joined("0");
    digits_.resize(expressions_.size());
    scan_.emplace(tables_.scanner(), expressions_, table_, clause_);
  }
  scan_->next(batch_);
  row_ = 0;
  if (batch_.cells.empty()) return false;
  tables_.report_progress(batch_.pages_read);
  return true;
}

// Files that were cut down with SQL have lost the index on the id, so rows are found by number.
Strings::Strings(Tables& tables, const std::string& table, std::string_view id_column)
    : query_(tables.database(),
             fmt::format("SELECT value FROM {} WHERE rowid = ? AND {} = ?", table, id_column)),
      bytes_left_(max_text_expansion * tables.database().file_bytes()) {
  store::Statement moved(
      tables.database(),
      fmt::format("SELECT {0}, rowid FROM {1} WHERE {0} <> rowid", id_column, table));
  while (moved.step()) rows_.emplace(moved.integer(0), moved.integer(1));
}

std::string_view Strings::operator[](std::int64_t id) {
  const auto moved = rows_.find(id);
  query_.bind(1, moved == rows_.end() ? id : moved->second);
  query_.bind(2, id);
  text_.clear();
  while (query_.step()) text_ = query_.text(0);
  bytes_left_ -= std::ssize(text_);
  if (bytes_left_ < 0)
    fail("its names, spelled out, grow it more than {}-fold", max_text_expansion);
  return text_;
}

}  // namespace kernscope::import
