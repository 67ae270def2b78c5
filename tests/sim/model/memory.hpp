// Every kind of allocation is host memory. This table says what each address stands for.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

namespace kernscope::sim {

/// Numbered as CUPTI numbers them.
enum class MemoryKind : std::uint8_t { pageable = 1, pinned = 2, device = 3, managed = 5 };

inline constexpr int host_device = -1;

struct Place {
  MemoryKind kind = MemoryKind::pageable;
  int device = host_device;
  std::uint32_t context = 0;

  bool on_host() const { return kind == MemoryKind::pageable || kind == MemoryKind::pinned; }
};

/// Managed memory that has to move.
struct Migration {
  const void* address;
  std::size_t bytes;  // 0 if nothing has to.
  int from, to;
};

void* allocate(std::size_t bytes, Place place);

/// Enters memory that stays the program's: a registered buffer, or a `__device__` variable.
void adopt(void* address, std::size_t bytes, Place place);

/// Removes an allocation from the table. Returns the memory for the caller to free(), if any.
[[nodiscard]] void* withdraw(void* address, bool from_host);

void free_allocations_of(std::uint32_t context);

/// Fails if the range starts in an allocation and overruns it.
Place locate(const void* address, std::size_t bytes = 0);

/// From the address to the end of its allocation; 0 outside any.
std::size_t bytes_from(const void* address);

std::size_t free_bytes(int device);

/// Moves the whole managed allocation that holds the address, if there is one.
Migration migrate(const void* address, int device);

inline void* pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);
}

inline CUdeviceptr device_pointer(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

}  // namespace kernscope::sim
