#include "tracing/buffers.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>

#include "model/settings.hpp"
#include "tracing/buffer.hpp"
#include "tracing/layout.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

// Writers wait while so many buffers are ready to go back, which keeps memory flat.
constexpr std::ptrdiff_t longest_backlog = 8;
constexpr std::chrono::milliseconds poll_interval(1);

struct Buffers {
  std::mutex mutex;
  std::condition_variable changed;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc completed = nullptr;
  std::deque<Buffer> open{1};  // The shared one, then one for each thread that has ever written.
  std::deque<Buffer> full;
  std::uint64_t deliveries_begun = 0, deliveries_ended = 0;  // By the helper.
  bool helper_started = false, sent_empty_buffer = false;
  std::atomic<bool> per_thread = settings().cupti >= CuptiVersion::v13_0;
  std::atomic<bool> zeroed = false, forked = false;
  std::atomic<std::size_t> dropped = 0;
};

using Lock = std::unique_lock<std::mutex>;

Buffers& buffers() {
  return immortal<Buffers>();
}

auto is_complete_now() {
  return [time = now()](const Buffer& buffer) { return buffer.complete(time); };
}

void deliver_full_buffers() {
  Buffers& all = buffers();
  Lock lock(all.mutex);
  for (;;) {
    all.changed.wait(lock, [&] { return !all.full.empty(); });
    const auto found = std::find_if(all.full.begin(), all.full.end(), is_complete_now());
    if (found == all.full.end()) {
      all.changed.wait_for(lock, poll_interval);
      continue;
    }
    Buffer buffer = *found;
    all.full.erase(found);
    const auto completed = all.completed;
    ++all.deliveries_begun;
    lock.unlock();
    buffer.deliver(completed);
    lock.lock();
    ++all.deliveries_ended;
    all.changed.notify_all();
  }
}

Buffer& open_buffer(Buffers& all) {
  if (!all.per_thread) return all.open.front();
  thread_local Buffer* own = nullptr;
  if (!own) own = &all.open.emplace_back();
  return *own;
}

void replace(Buffer& buffer, Buffers& all) {
  if (buffer) {
    all.full.push_back(buffer);
    all.changed.notify_all();
  }
  buffer = Buffer(all.request);
  if (const std::size_t size = record_size(future_kind); size > 0 && buffer.has_room(size)) {
    buffer.append(std::as_bytes(std::span(&future_kind, 1)), size, 0, false);
  }
}

// Moves out the buffers that a flush returns.
std::vector<Buffer> take_for_flush(Buffers& all, bool forced) {
  std::vector<Buffer> taken;
  const auto complete = is_complete_now();
  for (auto* list : {&all.full, &all.open}) {
    for (Buffer& buffer : *list) {
      if (buffer && (forced || complete(buffer))) taken.push_back(std::exchange(buffer, {}));
    }
  }
  std::erase_if(all.full, [](const Buffer& buffer) { return !buffer; });
  if (!taken.empty() && !std::exchange(all.sent_empty_buffer, true)) {
    if (const Buffer empty(all.request); empty) taken.push_back(empty);
  }
  return taken;
}

}  // namespace

void set_buffer_callbacks(CUpti_BuffersCallbackRequestFunc request,
                          CUpti_BuffersCallbackCompleteFunc completed) {
  const Lock lock(buffers().mutex);
  buffers().request = request;
  buffers().completed = completed;
  if (!std::exchange(buffers().helper_started, true)) start_helper_thread(deliver_full_buffers);
}

void set_per_thread_buffers(bool on) {
  buffers().per_thread = on;
}

void set_zeroed_buffers(bool on) {
  buffers().zeroed = on;
}

void write_record(std::span<const std::byte> record, Nanos complete_at) {
  Buffers& all = buffers();
  if (all.forked) return;
  const std::size_t size = record_size(reinterpret_cast<const CUpti_Activity&>(record[0]).kind);
  Lock lock(all.mutex);
  Buffer& buffer = open_buffer(all);
  if (!buffer.has_room(size)) {
    all.changed.wait(lock, [&] {
      return std::count_if(all.full.begin(), all.full.end(), is_complete_now()) < longest_backlog;
    });
    if (!all.request) return;
    if (!buffer.has_room(size)) replace(buffer, all);
    if (!buffer.has_room(size)) return count_dropped_record();
  }
  buffer.append(record, size, complete_at, all.zeroed);
}

void count_dropped_record() {
  ++buffers().dropped;
}

std::size_t take_dropped_count() {
  return buffers().dropped.exchange(0);
}

void flush_buffers(bool forced) {
  if (this_thread.in_callback == InCallback::other) crash("a flush from a forbidden callback");
  Buffers& all = buffers();
  while (all.forked) pause();
  Lock lock(all.mutex);
  std::vector<Buffer> taken = take_for_flush(all, forced);
  const auto completed = all.completed;
  const std::uint64_t begun = all.deliveries_begun;
  all.changed.notify_all();
  lock.unlock();
  for (Buffer& buffer : taken) buffer.deliver(completed);
  lock.lock();
  all.changed.wait(lock, [&] { return all.deliveries_ended >= begun; });
}

void lose_records_of(std::uint32_t context) {
  Buffers& all = buffers();
  const Lock lock(all.mutex);
  for (auto* list : {&all.full, &all.open}) {
    for (Buffer& buffer : *list) buffer.remove_gpu_records(context);
  }
}

void abandon_buffers() {
  Buffers& all = buffers();
  const Lock lock(all.mutex);
  all.request = nullptr;
  all.full.clear();
  std::fill(all.open.begin(), all.open.end(), Buffer());
  all.changed.notify_all();
}

void forget_helper_after_fork() {
  buffers().forked = true;
}

void crash(const char* reason) {
  std::fprintf(stderr, "simulated CUPTI crashes: %s\n", reason);
  std::abort();
}

}  // namespace kernscope::sim
