#include "trace/activity_buffers.hpp"

#include <sys/mman.h>

#include <cstring>

#include "trace/activity_records.hpp"
#include "trace/guest.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {
namespace {

// One unfinished kernel holds back its whole buffer, so a slow program gets small ones.
constexpr std::size_t small_bytes = 64 * 1024, large_bytes = 1024 * 1024;
constexpr std::size_t busy_bytes_per_period = 256 * 1024;

struct Buffer {
  std::uint8_t* memory;
  std::size_t size;
  bool lent;
  Buffer* next;
};

// CUPTI may hold its own lock when it asks for a buffer: never call CUPTI while holding this one.
constinit Mutex mutex;
Buffer* buffers = nullptr;
constinit std::atomic<std::size_t> bytes_this_period{0}, bytes_last_period{0};

// Lent, to any number of threads at once, only when memory has run out. Its records are lost.
alignas(8) std::uint8_t last_resort[small_bytes];

std::size_t wanted_size() {
  return bytes_this_period + bytes_last_period > busy_bytes_per_period ? large_bytes : small_bytes;
}

Buffer* borrow(std::size_t size) {
  {
    const Locked locked(mutex);
    for (Buffer* buffer = buffers; buffer != nullptr; buffer = buffer->next) {
      if (buffer->lent || buffer->size != size) continue;
      buffer->lent = true;
      return buffer;
    }
  }
  const Unnoticed unnoticed;
  auto* buffer = allocate<Buffer>();
  if (buffer == nullptr) return nullptr;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) {
    std::free(buffer);
    return nullptr;
  }
  const Locked locked(mutex);
  *buffer = {static_cast<std::uint8_t*>(memory), size, true, buffers};
  return buffers = buffer;
}

void give_back(Buffer* buffer) {
  const Locked locked(mutex);
  if (buffer != nullptr) buffer->lent = false;
}

Buffer* find(const std::uint8_t* memory) {
  const Locked locked(mutex);
  Buffer* buffer = buffers;
  while (buffer != nullptr && buffer->memory != memory) buffer = buffer->next;
  return buffer;
}

}  // namespace

void on_buffer_requested(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const Buffer* borrowed = borrow(wanted_size());
  *buffer = borrowed != nullptr ? borrowed->memory : last_resort;
  *size = borrowed != nullptr ? borrowed->size : sizeof last_resort;
  *max_records = 0;
}

void on_buffer_completed(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t /*size*/,
                         std::size_t used) {
  const Unnoticed unnoticed;
  if (buffer == last_resort) {
    process_header()->dropped_by_cupti += used / sizeof(CUpti_ActivityKernel10) + 1;
    return;
  }
  // Another CUPTI client in the process may have lent it.
  Buffer* own = find(buffer);
  if (own == nullptr) return;
  spool_activity_records(buffer, used);
  bytes_this_period += used;
  std::memset(buffer, 0, own->size);
  give_back(own);
}

void prepare_buffers() {
  bytes_last_period = bytes_this_period.exchange(0);
  Buffer* first = borrow(wanted_size());
  Buffer* second = borrow(wanted_size());
  give_back(first);
  give_back(second);
}

}  // namespace kernscope::trace
