// Decoding rows is half of an import, so another thread does it, a few batches ahead.
#pragma once

#include <optional>
#include <vector>

#include "store/sqlite.hpp"
#include "support/worker.hpp"

namespace kernscope::import {

/// Rows of values, as SQLite converts them.
struct RowBatch {
  /// Of a value that is neither an integer nor NULL.
  struct Spelling {
    double real;
    std::size_t start, size;  // In `text`.
  };
  struct Cell {
    static constexpr std::int32_t whole = -1, null = -2;

    constexpr Cell(std::int64_t number, std::int32_t how) : integer(number), spelling(how) {}

    std::int64_t integer;
    std::int32_t spelling;  // An index, or one of the above.
  };

  std::vector<Cell> cells;
  std::vector<Spelling> spellings;
  std::string text;
  std::int64_t pages_read = 0;  // From the file, by all scans so far.
};

/// A connection of its own and a thread, which all scans of one file share.
class Scanner {
 public:
  explicit Scanner(store::Database database);

 private:
  friend class Scan;

  std::mutex mutex_;  // For the connection and the batch.
  store::Database database_;
  RowBatch* batch_ = nullptr;
  Worker worker_;
};

class Scan {
 public:
  /// `clause` follows the table's name in the query.
  Scan(Scanner& scanner, const std::vector<std::string>& expressions, const std::string& table,
       const std::string& clause);
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan();

  /// Replaces the batch. The new one is empty once the rows have run out.
  void next(RowBatch& batch);

 private:
  RowBatch filled(RowBatch batch);

  Scanner& scanner_;
  std::optional<store::Statement> query_;
  bool has_ended_ = false;
  std::deque<std::future<RowBatch>> ahead_;
};

}  // namespace kernscope::import
