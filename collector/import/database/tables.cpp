#include "import/database/tables.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>

#include "support/error.hpp"

namespace kernscope::import {
namespace {

constexpr std::int64_t rows_per_progress_report = 16384;

std::int64_t file_bytes(const std::string& path) {
  std::error_code absent;
  const std::uintmax_t bytes = std::filesystem::file_size(path, absent);
  return absent ? 0 : static_cast<std::int64_t>(bytes);
}

}  // namespace

Tables::Tables(const std::string& path, Progress progress)
    : database_(path, store::Database::Access::foreign),
      progress_(std::move(progress)),
      pages_(database_.integer("PRAGMA page_count")) {
  // SQLite would fill up a partial last page with zeros, and would not look at a log.
  if (file_bytes(path) < pages_ * database_.integer("PRAGMA page_size")) {
    fail("the file is damaged or cut short");
  }
  if (file_bytes(path + "-wal") > 0) {
    fail(
        "part of this database is still in its -wal file; close the program that has it open, or "
        "run `PRAGMA wal_checkpoint(TRUNCATE)` on it in sqlite3");
  }
}

std::vector<std::string> Tables::columns(std::string_view table) {
  store::Statement query(database_, fmt::format("PRAGMA table_info({})", table));
  std::vector<std::string> names;
  while (query.step()) names.emplace_back(query.text(1));
  return names;
}

bool Tables::has_rows(std::string_view table) {
  return has(table) && database_.integer(fmt::format("SELECT 1 FROM {} LIMIT 1", table)) != 0;
}

void Tables::report_progress() {
  int pages_read = 0, unused = 0;
  sqlite3_db_status(database_.handle(), SQLITE_DBSTATUS_CACHE_MISS, &pages_read, &unused, 0);
  progress_(std::min(1.0, pages_read / static_cast<double>(pages_)));
}

std::optional<std::int64_t> Column::value() const {
  const std::int64_t number = integer();
  if (number == 0 && (index_ < 0 || rows_->query_->is_null(index_))) return std::nullopt;
  return number;
}

std::optional<double> Column::real() const {
  if (index_ < 0 || rows_->query_->is_null(index_)) return std::nullopt;
  return sqlite3_column_double(rows_->query_->handle(), index_);
}

std::int64_t Column::integer() const {
  return index_ < 0 ? 0 : rows_->query_->integer(index_);
}

std::string_view Column::text() const {
  return index_ < 0 ? "" : rows_->query_->text(index_);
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
  selected_.append(", ").append(expression);
  return {*this, count_++};
}

bool Rows::next() {
  if (columns_.empty()) return false;
  if (!query_) {
    query_.emplace(tables_.database(),
                   fmt::format("SELECT {} FROM {} {}", selected_, table_, clause_));
  }
  if (++read_ % rows_per_progress_report == 0) tables_.report_progress();
  return query_->step();
}

// Files that were cut down with SQL have lost the index on the id, so rows are found by number.
Strings::Strings(Tables& tables, const std::string& table, std::string_view id_column)
    : query_(tables.database(),
             fmt::format("SELECT value FROM {} WHERE rowid = ? AND {} = ?", table, id_column)) {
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
  return text_;
}

}  // namespace kernscope::import
