// The table of all timers: on request, and at exit.
#include "timers/table.hpp"

#include <algorithm>
#include <cinttypes>

#include "timers/phases.hpp"
#include "timers/pool.hpp"
#include "timers/text.hpp"

namespace kernscope::timers {
namespace {

// A kernel that never ends must not keep the process from ending.
constexpr std::int64_t exit_wait_ns = 10'000'000'000;
constexpr std::int64_t max_indent = 20;

constinit std::atomic<bool> prints_at_exit{true};

struct Remark {
  std::int64_t kernscope_timer_row::*calls;
  const char *word, *meaning;
};

constexpr Remark remarks[] = {
    {&kernscope_timer_row::late_calls, "late",
     "began before their context was current; GPU time includes start-up and earlier work"},
    {&kernscope_timer_row::too_fast_calls, "too fast",
     "over ten times the memory's peak; check the bytes, and that the work is on this stream"},
    {&kernscope_timer_row::captured_calls, "captured",
     "no GPU time, as a graph was being captured; time the graph's launch"},
    {&kernscope_timer_row::pool_full_calls, "skipped",
     "no GPU time, as too many timers were in flight; time larger pieces"},
    {&kernscope_timer_row::lost_calls, "lost",
     "no GPU time, as CUDA failed or the context was gone; wait for the timers before a reset"}};

void add_row(Text& text, const kernscope_timer_row& row) {
  text.add("%9" PRId64, row.calls);
  text.add_time(row.calls > 0 ? row.host_ns : not_measured);
  const double mean_ns = row.gpu_ns / static_cast<double>(row.gpu_calls);
  for (const double ns : {row.gpu_ns, mean_ns, row.gpu_min_ns, row.gpu_max_ns}) text.add_time(ns);
  text.add("  %*s", static_cast<int>(2 * std::min(row.depth, max_indent)), "");
  text.add_name(row.name);
  text.add_rates(row.bytes_per_second, row.edges_per_second);
  for (const Remark& remark : remarks) {
    if (row.*remark.calls > 0) text.add("  (%" PRId64 " %s)", row.*remark.calls, remark.word);
  }
  text.add("\n");
}

char* table_of(std::span<const kernscope_timer_row> rows) {
  Text text;
  text.add("%9s%10s%10s%10s%10s%10s  Timer\n", "Calls", "Host", "GPU", "GPU mean", "GPU min",
           "GPU max");
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const bool is_parent = index + 1 < rows.size() && rows[index + 1].depth > rows[index].depth;
    if (rows[index].calls > 0 || is_parent) add_row(text, rows[index]);
  }
  for (const Remark& remark : remarks) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return row.*remark.calls > 0; })) {
      text.add("%s: %s\n", remark.word, remark.meaning);
    }
  }
  return text.release();
}

char* table() {
  // Other threads may add rows meanwhile.
  for (std::size_t room = 64;;) {
    auto* rows = static_cast<kernscope_timer_row*>(std::calloc(room, sizeof(kernscope_timer_row)));
    if (rows == nullptr) return nullptr;
    const std::size_t count = copy_rows({rows, room});
    char* text = count <= room ? table_of({rows, count}) : nullptr;
    std::free(rows);
    if (count <= room) return text;
    room = 2 * count;
  }
}

void read_for_last_time() {
  const Unnoticed unnoticed;
  if (Pool::first() != nullptr && has_driver()) {
    const bool wanted = prints_at_exit && has_unseen_calls();
    const std::int64_t deadline_ns = now_ns() + (wanted ? exit_wait_ns : 0);
    for (Pool* pool = Pool::first(); pool != nullptr; pool = pool->next()) {
      pool->poll_until(deadline_ns);
    }
  }
  give_up_driver();
}

void start_afresh_in_child() {
  if (Pool::first() != nullptr) give_up_driver();
  Pool::forget_all();
  clear_rows_after_fork();
  restart_phases_after_fork();
}

__attribute__((constructor)) void on_load() {
  pthread_atfork(nullptr, nullptr, start_afresh_in_child);
}

// This comes after the program's static objects are gone, timers among them.
__attribute__((destructor)) void on_unload() {
  give_up_driver();
  if (prints_at_exit && has_unseen_calls()) print_and_free(table());
}

}  // namespace

void read_timers_at_exit() {
  std::atexit(read_for_last_time);
}

}  // namespace kernscope::timers

using namespace kernscope::timers;

void kernscope_timers_wait() {
  const Unnoticed unnoticed;
  for (Pool* pool = Pool::first(); pool != nullptr && has_driver(); pool = pool->next()) {
    pool->wait(nullptr);
  }
}

size_t kernscope_timers_rows(kernscope_timer_row* rows, size_t capacity) {
  kernscope_timers_wait();
  return copy_rows({rows, rows != nullptr ? capacity : 0});
}

char* kernscope_timers_table() {
  kernscope_timers_wait();
  return table();
}

void kernscope_timers_print() {
  print_and_free(kernscope_timers_table());
}

void kernscope_timers_reset() {
  kernscope_timers_wait();
  clear_rows();
}

void kernscope_timers_print_at_exit(int enabled) {
  prints_at_exit = enabled != 0;
}
