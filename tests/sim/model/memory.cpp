#include "model/memory.hpp"

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "model/failure.hpp"
#include "model/hardware.hpp"
#include "model/thread.hpp"

namespace kernscope::sim {
namespace {

constexpr std::size_t alignment = 256;

struct Allocation {
  char* start;
  std::size_t bytes;
  Place place;
  bool owned;
  int resident = host_device;  // Where managed memory is now.

  std::size_t bytes_from(const void* address) const {
    return start + bytes - static_cast<const char*>(address);
  }
};

struct Table {
  std::mutex mutex;
  std::map<const void*, Allocation> allocations;
  std::map<int, std::size_t> used;  // By device.

  Allocation* find(const void* address) {
    const auto next = allocations.upper_bound(address);
    if (next == allocations.begin()) return nullptr;
    Allocation& found = std::prev(next)->second;
    return address < found.start + found.bytes ? &found : nullptr;
  }

  void add(const Allocation& allocation) {
    allocations.insert_or_assign(allocation.start, allocation);
    if (allocation.owned) used[allocation.place.device] += allocation.bytes;
  }

  void* remove(Allocation allocation) {
    allocations.erase(allocation.start);
    if (!allocation.owned) return nullptr;
    used[allocation.place.device] -= allocation.bytes;
    return allocation.start;
  }
};

struct LockedTable {
  Table& table = immortal<Table>();
  std::lock_guard<std::mutex> lock{table.mutex};

  Table* operator->() const { return &table; }
};

}  // namespace

void* allocate(std::size_t bytes, Place place) {
  require(bytes > 0);
  const LockedTable table;
  void* start = nullptr;
  require(bytes <= hardware::memory_bytes - table->used[place.device] &&
              posix_memalign(&start, alignment, bytes) == 0,
          CUDA_ERROR_OUT_OF_MEMORY);
  table->add({static_cast<char*>(start), bytes, place, true});
  return start;
}

void adopt(void* address, std::size_t bytes, Place place) {
  LockedTable()->add({static_cast<char*>(address), bytes, place, false});
}

void* withdraw(void* address, bool from_host) {
  const LockedTable table;
  const Allocation* found = table->find(address);
  require(found && found->start == address && found->place.on_host() == from_host);
  return table->remove(*found);
}

void free_allocations_of(std::uint32_t context) {
  const LockedTable table;
  for (auto next = table->allocations.begin(); next != table->allocations.end();) {
    const Allocation& allocation = next++->second;
    if (allocation.place.context == context) std::free(table->remove(allocation));
  }
}

Place locate(const void* address, std::size_t bytes) {
  const LockedTable table;
  const Allocation* found = table->find(address);
  if (!found) return {};
  require(bytes <= found->bytes_from(address));
  return found->place;
}

std::size_t bytes_from(const void* address) {
  const LockedTable table;
  const Allocation* found = table->find(address);
  return found ? found->bytes_from(address) : 0;
}

std::size_t free_bytes(int device) {
  return hardware::memory_bytes - LockedTable()->used[device];
}

Migration migrate(const void* address, int device) {
  const LockedTable table;
  Allocation* found = table->find(address);
  if (!found || found->place.kind != MemoryKind::managed || found->resident == device) return {};
  return {found->start, found->bytes, std::exchange(found->resident, device), device};
}

}  // namespace kernscope::sim
