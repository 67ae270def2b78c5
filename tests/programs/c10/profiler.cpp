// libc10.so. It prints what it is told.
#include <cstdio>

#include "c10.hpp"

void c10::reportMemoryUsageToProfiler(void* /*address*/, std::int64_t bytes, std::size_t allocated,
                                      std::size_t reserved, Device device) {
  std::printf("%ld %zu %zu %d:%d\n", bytes, allocated, reserved, device.type, device.index);
}

void c10::reportOutOfMemoryToProfiler(std::int64_t bytes, std::size_t allocated,
                                      std::size_t reserved, Device device) {
  std::printf("no %ld %zu %zu %d:%d\n", bytes, allocated, reserved, device.type, device.index);
}
