#pragma once

#include <sys/mman.h>

#include <memory>

#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope::record {

struct Unmap {
  std::size_t bytes = 0;
  void operator()(void* memory) const { munmap(memory, bytes); }
};

template <typename Object>
using Mapping = std::unique_ptr<Object, Unmap>;

/// `count` objects of a spool file, shared with the processes that write them.
template <typename Object>
Mapping<Object> map_shared(const Descriptor& file, std::size_t offset, std::size_t count = 1) {
  const std::size_t bytes = count * sizeof(Object);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(),
                      static_cast<off_t>(offset));
  if (memory == MAP_FAILED) fail_with_errno("cannot map the spool");
  return {static_cast<Object*>(memory), Unmap{bytes}};
}

}  // namespace kernscope::record
