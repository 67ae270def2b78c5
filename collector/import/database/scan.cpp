#include "import/database/scan.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <span>
#include <utility>

namespace kernscope::import {
namespace {

constexpr std::size_t max_cells = 8192, max_text_bytes = 64 << 10;
constexpr std::size_t batches_ahead = 4;

[[gnu::noinline]] void add_spelled(sqlite3_value* value, int type, RowBatch& batch) {
  batch.cells.push_back(
      {sqlite3_value_int64(value), static_cast<std::int32_t>(batch.spellings.size())});
  const double real = sqlite3_value_double(value);
  const auto* bytes = static_cast<const char*>(type == SQLITE_BLOB ? sqlite3_value_blob(value)
                                                                   : sqlite3_value_text(value));
  const std::size_t size = bytes != nullptr ? sqlite3_value_bytes(value) : 0;
  batch.spellings.push_back({real, batch.text.size(), size});
  batch.text.append(bytes, size);
}

void add(sqlite3_value* value, RowBatch& batch) {
  const int type = sqlite3_value_type(value);
  if (type != SQLITE_INTEGER && type != SQLITE_NULL) return add_spelled(value, type, batch);
  const bool is_null = type == SQLITE_NULL;
  batch.cells.emplace_back(is_null ? 0 : sqlite3_value_int64(value),
                           is_null ? RowBatch::Cell::null : RowBatch::Cell::whole);
}

// Rows reach a function far more cheaply than they reach sqlite3_step's caller. This one is the
// query's condition, and is true when the batch is full, so that one step gives one batch.
void take(sqlite3_context* context, int count, sqlite3_value** row) {
  RowBatch& batch = **static_cast<RowBatch**>(sqlite3_user_data(context));
  try {
    for (sqlite3_value* value : std::span(row, count)) add(value, batch);
  } catch (const std::bad_alloc&) {
    return sqlite3_result_error_nomem(context);
  }
  const bool is_full = batch.cells.size() >= max_cells || batch.text.size() >= max_text_bytes;
  sqlite3_result_int(context, is_full ? 1 : 0);
}

std::string query_for(const std::vector<std::string>& expressions, const std::string& table,
                      const std::string& clause) {
  if (clause.empty()) {
    return fmt::format("SELECT 1 FROM {} WHERE take({})", table, fmt::join(expressions, ", "));
  }
  std::vector<std::string> names;
  while (names.size() < expressions.size()) names.push_back(fmt::format("c{}", names.size()));
  // SQLite moves no condition past a limit, so the clause chooses and orders the rows first.
  return fmt::format(
      "WITH chosen({0}) AS (SELECT {1} FROM {2} {3} LIMIT -1) SELECT 1 FROM chosen WHERE take({0})",
      fmt::join(names, ", "), fmt::join(expressions, ", "), table, clause);
}

}  // namespace

Scanner::Scanner(store::Database database) : database_(std::move(database)) {
  // A scan needs each page once, and a few buffers stay in the processor's cache.
  database_.execute("PRAGMA cache_size = 32");
  sqlite3_create_function(database_.handle(), "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, &batch_,
                          take, nullptr, nullptr);
}

Scan::Scan(Scanner& scanner, const std::vector<std::string>& expressions, const std::string& table,
           const std::string& clause)
    : scanner_(scanner) {
  const std::lock_guard lock(scanner_.mutex_);
  query_.emplace(scanner_.database_, query_for(expressions, table, clause));
}

Scan::~Scan() {
  for (const std::future<RowBatch>& batch : ahead_) batch.wait();
  const std::lock_guard lock(scanner_.mutex_);
  query_.reset();
}

void Scan::next(RowBatch& batch) {
  const auto request = [&](RowBatch spare) {
    ahead_.push_back(scanner_.worker_.run(
        [this, spare = std::move(spare)]() mutable { return filled(std::move(spare)); }));
  };
  // Most tables fit into one batch, and are not worth waking a thread for.
  if (ahead_.empty()) {
    batch = filled(std::move(batch));
    const bool has_more = !has_ended_;
    while (has_more && ahead_.size() < batches_ahead) request({});
    return;
  }
  request(std::move(batch));
  std::future<RowBatch> first = std::move(ahead_.front());
  ahead_.pop_front();
  batch = first.get();
}

RowBatch Scan::filled(RowBatch batch) {
  batch.cells.clear();
  batch.spellings.clear();
  batch.text.clear();
  const std::lock_guard lock(scanner_.mutex_);
  // A step after the last, or after one that failed, would start again.
  if (std::exchange(has_ended_, true)) return batch;
  scanner_.batch_ = &batch;
  has_ended_ = !query_->step();
  int pages = 0, unused = 0;
  sqlite3_db_status(scanner_.database_.handle(), SQLITE_DBSTATUS_CACHE_MISS, &pages, &unused, 0);
  batch.pages_read = pages;
  return batch;
}

}  // namespace kernscope::import
