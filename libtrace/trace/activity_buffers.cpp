#include "trace/activity_buffers.hpp"

#include <algorithm>

#include "trace/activity_records.hpp"
#include "trace/guest.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {
namespace {

// One unfinished kernel holds back its whole buffer, and each thread has one. So a thread starts
// with a small one, and gets larger ones only while it fills them quickly.
constexpr std::size_t least_bytes = 4 * 1024, most_bytes = 1024 * 1024, growth = 4;
constexpr std::int64_t quick_ns = 20'000'000, slow_ns = 300'000'000;

struct LastRequest {
  std::int64_t time;
  std::size_t bytes;
};
constinit thread_local LastRequest last_request __attribute__((tls_model("initial-exec"))) = {};

// The largest are reused, so that a busy thread meets no page faults. CUPTI may hold its own lock
// when it asks for a buffer: never call CUPTI while holding this one.
constinit Mutex mutex;
void* spares[4];
std::size_t spare_count = 0;

// Lent, to any number of threads at once, only when memory has run out. Its records are lost.
alignas(8) std::uint8_t last_resort[least_bytes];

std::size_t next_size() {
  const std::int64_t now = spool::clock_ns(CLOCK_MONOTONIC), pause = now - last_request.time;
  const std::size_t last = last_request.bytes;
  const std::size_t wanted = pause < quick_ns  ? last * growth
                             : pause > slow_ns ? last / growth
                                               : last;
  last_request = {now, std::clamp(wanted, least_bytes, most_bytes)};
  return last_request.bytes;
}

void* borrow(std::size_t size) {
  if (const Locked locked(mutex); size == most_bytes && spare_count > 0)
    return spares[--spare_count];
  return map_zeros(size);
}

void give_back(void* memory, std::size_t size) {
  if (const Locked locked(mutex); size == most_bytes && spare_count < std::size(spares)) {
    spares[spare_count++] = memory;
    return;
  }
  unmap(memory, size);
}

}  // namespace

void on_buffer_requested(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const Unnoticed unnoticed;
  const std::size_t wanted = next_size();
  auto* memory = static_cast<std::uint8_t*>(borrow(wanted));
  *buffer = memory != nullptr ? memory : last_resort;
  *size = memory != nullptr ? wanted : sizeof last_resort;
  *max_records = 0;
}

void on_buffer_completed(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t size,
                         std::size_t used) {
  const Unnoticed unnoticed;
  if (buffer == last_resort) {
    process_header()->dropped_by_cupti += used / sizeof(CUpti_ActivityKernel10) + 1;
  } else if (buffer != nullptr) {
    spool_activity_records(buffer, used);
    give_back(buffer, size);
  }
}

}  // namespace kernscope::trace
