#include "timers/rows.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string_view>

#include "spool/text_hash.hpp"

namespace kernscope::timers {

// A rate covers just the calls that noted its amount.
struct Rate {
  double amount = 0, ns = 0;

  void add(double more, double more_ns) {
    if (more == 0) return;
    amount += more;
    ns += more_ns;
  }
};

struct Rates {
  Rate bytes, edges;

  void add(Amounts amounts, double ns) {
    bytes.add(amounts.bytes, ns);
    edges.add(amounts.edges, ns);
  }
};

struct Sums {
  kernscope_timer_row totals{};
  Rates on_gpu, without_gpu;
};

struct Row {
  std::string_view name;  // Ends in a null.
  std::int64_t depth = 0;
  Row *parent = nullptr, *first_child = nullptr, *last_child = nullptr, *next_sibling = nullptr;
  Row* next_in_bucket = nullptr;
  Sums sums;
};

namespace {

constexpr std::size_t max_rows = 65536, bucket_count = 16384;

constinit Mutex mutex;
constinit Row root{.depth = -1}, overflow{.name = "(other timers)"};
Row* buckets[bucket_count];
std::size_t row_count = 0;
constinit std::atomic<bool> unseen_calls{false};

std::string_view without_iteration(std::string_view name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  const bool numbered =
      last != name.npos && last > 0 && last + 1 < name.size() && name[last] == '#';
  return {name.data(), numbered ? last : name.size()};
}

Row& adopt(Row& parent, Row& child) {
  child.parent = &parent;
  child.depth = parent.depth + 1;
  (parent.last_child != nullptr ? parent.last_child->next_sibling : parent.first_child) = &child;
  parent.last_child = &child;
  return child;
}

Row* following(const Row* row) {
  if (row->first_child != nullptr) return row->first_child;
  while (row != nullptr && row->next_sibling == nullptr) row = row->parent;
  return row != nullptr ? row->next_sibling : nullptr;
}

kernscope_timer_row published(const Row& row) {
  kernscope_timer_row totals = row.sums.totals;
  totals.name = row.name.data();
  totals.depth = row.depth;
  if (totals.gpu_calls == 0) totals.gpu_ns = totals.gpu_min_ns = totals.gpu_max_ns = not_measured;
  const Rates& rates = totals.gpu_calls > 0 ? row.sums.on_gpu : row.sums.without_gpu;
  totals.bytes_per_second = per_second(rates.bytes.amount, rates.bytes.ns);
  totals.edges_per_second = per_second(rates.edges.amount, rates.edges.ns);
  return totals;
}

}  // namespace

Row& find_row(Row* parent, const char* name) {
  if (parent == nullptr) parent = &root;
  const std::string_view text = without_iteration(name != nullptr ? name : "");
  const std::uint64_t key = spool::text_hash(text) + reinterpret_cast<std::uintptr_t>(parent) / 16;
  const std::lock_guard lock(mutex);
  Row*& bucket = buckets[key % bucket_count];
  for (Row* row = bucket; row != nullptr; row = row->next_in_bucket) {
    if (row->parent == parent && row->name == text) return *row;
  }
  Row* row = row_count < max_rows ? allocate<Row>(text.size() + 1) : nullptr;
  if (row == nullptr) return overflow.parent != nullptr ? overflow : adopt(root, overflow);
  ++row_count;
  char* copy = reinterpret_cast<char*>(row + 1);
  *std::copy(text.begin(), text.end(), copy) = '\0';
  row->name = {copy, text.size()};
  row->next_in_bucket = bucket;
  bucket = row;
  return adopt(*parent, *row);
}

void count_call(Row& row, Outcome outcome, double host_ns, Amounts amounts) {
  const std::lock_guard lock(mutex);
  kernscope_timer_row& totals = row.sums.totals;
  ++totals.calls;
  totals.host_ns += host_ns;
  totals.captured_calls += outcome == Outcome::captured;
  totals.pool_full_calls += outcome == Outcome::pool_full;
  totals.lost_calls += outcome == Outcome::lost || outcome == Outcome::pending;
  if (outcome == Outcome::no_gpu) row.sums.without_gpu.add(amounts, host_ns);
  unseen_calls.store(true, std::memory_order_relaxed);
}

void add_gpu_time(Row& row, double gpu_ns, bool late, bool too_fast, Amounts amounts) {
  const std::lock_guard lock(mutex);
  kernscope_timer_row& totals = row.sums.totals;
  if (totals.lost_calls == 0) return;  // The call has been cleared since.
  --totals.lost_calls;
  totals.gpu_min_ns = totals.gpu_calls++ == 0 ? gpu_ns : std::min(totals.gpu_min_ns, gpu_ns);
  totals.gpu_max_ns = std::max(totals.gpu_max_ns, gpu_ns);
  totals.gpu_ns += gpu_ns;
  totals.late_calls += late;
  totals.too_fast_calls += too_fast;
  row.sums.on_gpu.add(amounts, gpu_ns);
}

std::size_t copy_rows(std::span<kernscope_timer_row> rows) {
  const std::lock_guard lock(mutex);
  std::size_t count = 0;
  for (const Row* row = following(&root); row != nullptr; row = following(row), ++count) {
    if (count < rows.size()) rows[count] = published(*row);
  }
  if (count <= rows.size()) unseen_calls = false;
  return count;
}

bool has_unseen_calls() {
  return unseen_calls;
}

void clear_rows() {
  const std::lock_guard lock(mutex);
  for (Row* row = &root; row != nullptr; row = following(row)) row->sums = {};
  unseen_calls = false;
}

void clear_rows_after_fork() {
  mutex.reset();
  clear_rows();
}

}  // namespace kernscope::timers
