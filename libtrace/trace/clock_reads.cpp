#include "trace/clock_reads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "trace/native_stack.hpp"
#include "trace/python_stack.hpp"
#include "trace/sandbox.hpp"
#include "trace/spool_file.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {
namespace {

// A stretch lasts from one CUDA call to the next. Of each site's reads in a stretch, this many
// first and last ones are kept: a spin loop then stays bounded, and pushes out no other site.
constexpr std::uint64_t kept_reads = 4;
constexpr std::size_t max_sites = 64, places_for_a_site = 8, no_site = max_sites;

struct ReadSite {
  std::uint64_t key;
  spool::Tick last_read;
  std::uint64_t spooled, held;  // In this stretch; `ticks` has the last of those held.
  spool::Tick ticks[kept_reads];
  std::uint32_t text_size;
  spool::Clock clock;
};

// All zeros at first, and most of its pages are never touched.
struct ThreadReads {
  bool ticks_are_tsc;
  bool is_main, uses_cuda;
  std::uint64_t sites_in_stretch;  // A bit for each.
  ReadSite sites[max_sites];
  char texts[max_sites][2048];
  StackMemos stacks;
};

constinit thread_local ThreadReads* thread_reads __attribute__((tls_model("initial-exec"))) =
    nullptr;
constinit thread_local bool thread_made_call __attribute__((tls_model("initial-exec"))) = false;

constinit std::atomic<bool> audits_timers{false};

// The main thread may be timing its workers, so any thread's call ends its stretch.
constinit std::atomic<bool> called_since_main_read{false}, process_made_call{false};

__attribute__((noinline)) void spool_read(ThreadReads& reads, std::size_t index, spool::Tick tick) {
  ThreadState* thread = this_thread();
  if (thread == nullptr) return;
  const ReadSite& site = reads.sites[index];
  const spool::Slot slot = thread->writer.define_site(
      site.key, [&] { return std::string_view(reads.texts[index], site.text_size); });
  if (slot == spool::no_site) return count_dropped_record();
  thread->writer.write(spool::ClockRead{{.type = spool::Type::clock_read,
                                         .flags = static_cast<std::uint8_t>(site.clock),
                                         .name = slot},
                                        tick});
}

void end_stretch_of(ThreadReads& reads, std::size_t index) {
  ReadSite& site = reads.sites[index];
  for (auto read = site.held - std::min(site.held, kept_reads); read < site.held; ++read) {
    if (reads.uses_cuda) spool_read(reads, index, site.ticks[read % kept_reads]);
  }
  site.held = site.spooled = 0;
}

__attribute__((noinline)) void end_stretch(ThreadReads& reads) {
  reads.uses_cuda = true;
  for (std::uint64_t& left = reads.sites_in_stretch; left != 0; left &= left - 1) {
    end_stretch_of(reads, std::countr_zero(left));
  }
}

__attribute__((noinline)) ThreadReads* start_reads() {
  if (must_keep_still()) return nullptr;
  const spool::Session* shared = session();
  if (shared == nullptr || !shared->timer_audit) {
    audits_timers = false;
    return nullptr;
  }
  const Unnoticed unnoticed;
  auto* reads = static_cast<ThreadReads*>(map_zeros(sizeof(ThreadReads)));
  if (reads == nullptr) return nullptr;
  reads->ticks_are_tsc = shared->ticks_are_tsc;
  reads->is_main = syscall(SYS_gettid) == getpid();
  reads->uses_cuda = thread_made_call || (reads->is_main && process_made_call);
  watch_for_thread_end();
  return thread_reads = reads;
}

// It takes the place of the one nearby that has gone unread for longest.
__attribute__((noinline)) std::size_t add_site(ThreadReads& reads, std::uint64_t key,
                                               spool::Clock clock, const Stack& stack) {
  const Unnoticed unnoticed;
  std::size_t oldest = key % max_sites;
  for (std::size_t place = 1; place < places_for_a_site; ++place) {
    const std::size_t index = (key + place) % max_sites;
    if (reads.sites[index].last_read < reads.sites[oldest].last_read) oldest = index;
  }
  end_stretch_of(reads, oldest);
  const std::size_t text_size = describe(stack, "", reads.texts[oldest]).size();
  reads.sites[oldest] = {
      .key = key, .text_size = static_cast<std::uint32_t>(text_size), .clock = clock};
  return oldest;
}

std::uint64_t key_of(std::uint64_t stack_key, spool::Clock clock) {
  return stack_key ^ static_cast<std::uint64_t>(clock);
}

std::size_t find_site(const ThreadReads& reads, std::uint64_t key) {
  for (std::size_t place = 0; place < places_for_a_site; ++place) {
    if (reads.sites[(key + place) % max_sites].key == key) return (key + place) % max_sites;
  }
  return no_site;
}

std::size_t site_of(ThreadReads& reads, spool::Clock clock, const Stack& stack) {
  const std::uint64_t key = key_of(stack.key(), clock);
  const std::size_t index = find_site(reads, key);
  return index != no_site ? index : add_site(reads, key, clock, stack);
}

void catch_up_with_calls(ThreadReads& reads) {
  if (reads.is_main && called_since_main_read.load(std::memory_order_relaxed)) [[unlikely]] {
    called_since_main_read.store(false, std::memory_order_relaxed);
    end_stretch(reads);
  }
}

// For a read of the user's. Null if reads are not audited.
ThreadReads* this_threads_reads() {
  ThreadReads* reads = thread_reads != nullptr ? thread_reads : start_reads();
  if (reads != nullptr) catch_up_with_calls(*reads);
  return reads;
}

__attribute__((noinline)) std::size_t walk_to_site(spool::Clock clock, const void* frame,
                                                   StackMemo* memo) {
  Stack stack;
  if (!capture_native_read(stack, frame, memo)) return no_site;
  ThreadReads* reads = this_threads_reads();
  if (reads == nullptr) return no_site;
  reads->stacks.passed(stack.key());
  return site_of(*reads, clock, stack);
}

std::size_t native_site(spool::Clock clock, const void* frame) {
  ThreadReads* reads = thread_reads;
  // A thread whose reads are all its libraries' gets no memory for them.
  if (reads == nullptr) return walk_to_site(clock, frame, nullptr);
  StackMemo& memo = reads->stacks.expected(frame, static_cast<const std::uintptr_t*>(frame)[1]);
  if (!memo.holds(frame)) return walk_to_site(clock, frame, &memo);
  if (memo.key == 0) return no_site;
  const std::size_t index = find_site(*reads, key_of(memo.key, clock));
  if (index == no_site) return walk_to_site(clock, frame, &memo);
  catch_up_with_calls(*reads);
  reads->stacks.passed(memo.key);
  return index;
}

void keep(ThreadReads& reads, std::size_t index) {
  const spool::Tick tick = spool::read_tick(reads.ticks_are_tsc);
  ReadSite& site = reads.sites[index];
  reads.sites_in_stretch |= std::uint64_t{1} << index;
  site.last_read = tick;
  if (reads.uses_cuda && site.spooled < kept_reads) {
    ++site.spooled;
    spool_read(reads, index, tick);
  } else {
    site.ticks[site.held++ % kept_reads] = tick;
  }
}

bool sees_reads() {
  const ThreadState* thread = detail::thread_state;
  return audits_timers.load(std::memory_order_relaxed) && !Busy::is_on() &&
         (thread == nullptr || thread->call.function == nullptr);
}

void raise(std::atomic<bool>& flag) {
  // A store each time would make the threads fight over its cache line.
  if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
}

}  // namespace

void start_timer_audit() {
  audits_timers = true;
}

void prepare_clock_reads() {
  if (!sees_reads()) return;
  const Busy busy;
  this_threads_reads();
}

void note_python_read(spool::Clock clock) {
  if (!sees_reads()) return;
  const Busy busy;
  Stack stack;
  if (!capture_python_read(stack)) return;
  if (ThreadReads* reads = this_threads_reads()) {
    keep(*reads, site_of(*reads, clock, stack));
  }
}

__attribute__((flatten)) void note_native_read(spool::Clock clock, const void* frame) {
  if (!sees_reads()) return;
  const Busy busy;
  const std::size_t index = native_site(clock, frame);
  if (index != no_site) keep(*thread_reads, index);
}

void note_call_for_clock_reads() {
  thread_made_call = true;
  raise(called_since_main_read);
  raise(process_made_call);
  if (thread_reads == nullptr || Busy::is_on()) return;
  const Busy busy;
  end_stretch(*thread_reads);
}

void flush_clock_reads() {
  ThreadReads* reads = thread_reads;
  if (reads == nullptr || Busy::is_on()) return;
  const Busy busy;
  if (reads->uses_cuda || (reads->is_main && process_made_call)) end_stretch(*reads);
}

void release_clock_reads() {
  if (ThreadReads* reads = std::exchange(thread_reads, nullptr)) unmap(reads, sizeof *reads);
}

void forget_clock_reads_after_fork() {
  called_since_main_read = process_made_call = thread_made_call = false;
  // The fork may have come from a signal handler that interrupted a read.
  if (Busy::is_on() || thread_reads == nullptr) return;
  thread_reads->is_main = true;
  thread_reads->uses_cuda = false;
  for (std::uint64_t& left = thread_reads->sites_in_stretch; left != 0; left &= left - 1) {
    end_stretch_of(*thread_reads, std::countr_zero(left));
  }
}

}  // namespace kernscope::trace
