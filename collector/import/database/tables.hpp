// Reads another tool's database, whose tables and columns differ from version to version.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "import/database/scan.hpp"
#include "support/progress.hpp"

namespace kernscope::import {

class Tables {
 public:
  Tables(const std::string& path, Progress progress);

  store::Database& database() { return database_; }

  /// Empty if there is no such table.
  std::vector<std::string> columns(std::string_view table);
  bool has(std::string_view table) { return !columns(table).empty(); }
  bool has_rows(std::string_view table);

  Scanner& scanner() { return scanner_; }
  void report_progress(std::int64_t pages_read);

 private:
  store::Database database_;
  Scanner scanner_;
  Progress progress_;
  std::int64_t pages_ = 0;
  std::map<std::string, std::vector<std::string>, std::less<>> columns_;  // By table.
};

class Rows;

/// A column of the current row. One that the table lacks is always NULL.
class Column {
 public:
  Column(const Rows& rows, int index) : rows_(&rows), index_(index) {}

  std::optional<std::int64_t> value() const;
  std::optional<double> real() const;
  std::int64_t integer() const;  // 0 for NULL.
  std::int32_t small() const { return static_cast<std::int32_t>(integer()); }
  std::int32_t id() const { return static_cast<std::int32_t>(value().value_or(-1)); }
  std::string_view text() const;

 private:
  const RowBatch::Cell& cell() const;
  void check_is_number() const;

  const Rows* rows_;
  int index_;
};

/// The rows of a table; none if it is absent. Ask for the columns, and then call `next`.
class Rows {
 public:
  /// `clause` follows the table's name in the query.
  Rows(Tables& tables, std::string table, std::string clause = "");
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  /// The column of that name, or else of the name that other versions use.
  Column column(std::string_view name, std::string_view other_name = "");

  /// The same, but a table that has rows and lacks the column is an Error.
  Column required(std::string_view name, std::string_view other_name = "");

  /// A column of a table that the clause joins.
  Column joined(std::string_view expression);

  bool next() {
    row_ += expressions_.size();
    return row_ < batch_.cells.size() || next_batch();
  }

 private:
  friend Column;

  bool has(std::string_view name) const;
  bool next_batch();

  Tables& tables_;
  std::string table_, clause_;
  std::vector<std::string> columns_, expressions_;
  std::optional<Scan> scan_;
  RowBatch batch_;
  std::size_t row_ = 0;                      // Its first cell in the batch.
  mutable std::vector<std::string> digits_;  // By column: an integer that was asked for as text.
};

inline const RowBatch::Cell& Column::cell() const {
  static constexpr RowBatch::Cell absent{0, RowBatch::Cell::null};
  return index_ < 0 ? absent : rows_->batch_.cells[rows_->row_ + index_];
}

inline std::int64_t Column::integer() const {
  const RowBatch::Cell& held = cell();
  if (held.spelling >= 0 && held.integer == 0) check_is_number();
  return held.integer;
}

inline std::optional<std::int64_t> Column::value() const {
  if (cell().spelling == RowBatch::Cell::null) return std::nullopt;
  return integer();
}

/// A table of strings by id. It reads only those asked for, since it also holds the environment.
class Strings {
 public:
  Strings(Tables& tables, const std::string& table, std::string_view id_column);

  /// Empty if there is none. The text lasts until the next call.
  std::string_view operator[](std::int64_t id);

 private:
  store::Statement query_;
  std::int64_t bytes_left_;
  std::unordered_map<std::int64_t, std::int64_t> rows_;  // Where the id is not the row's number.
  std::string text_;
};

}  // namespace kernscope::import
