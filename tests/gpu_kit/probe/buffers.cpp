#include "probe/buffers.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <vector>

#include "probe/cupti.hpp"
#include "probe/records.hpp"
#include "probe/settings.hpp"

namespace probe {
namespace {

struct Pool {
  std::mutex mutex;
  std::vector<std::uint8_t*> spare;
};

Pool* pool = nullptr;  // Never destroyed: CUPTI may call back after the exit handlers.

std::size_t buffer_size() {
  return static_cast<std::size_t>(settings.buffer_kb) * 1024;
}

std::uint8_t* new_buffer() {
  void* memory = mmap(nullptr, buffer_size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) std::abort();
  return static_cast<std::uint8_t*>(memory);
}

void lend(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *size = buffer_size();
  *max_records = 0;
  const std::lock_guard lock(pool->mutex);
  if (pool->spare.empty()) pool->spare.push_back(new_buffer());
  *buffer = pool->spare.back();
  pool->spare.pop_back();
}

void take_back(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t size, std::size_t used) {
  if (buffer == nullptr) return;
  tally_records(buffer, used);
  if (size != buffer_size()) return;  // Lent by another client of CUPTI.
  if (settings.zeroed == 1) std::memset(buffer, 0, size);
  const std::lock_guard lock(pool->mutex);
  pool->spare.push_back(buffer);
}

}  // namespace

bool register_buffers() {
  pool = new Pool;
  for (int i = 0; i < 24; ++i) pool->spare.push_back(new_buffer());
  return CUPTI_LOGGED(cuptiActivityRegisterCallbacks, lend, take_back);
}

}  // namespace probe
