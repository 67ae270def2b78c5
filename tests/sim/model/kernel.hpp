#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

/// A kernel. CUDA's opaque handle types are defined as the model's own, so that no cast is needed.
struct CUfunc_st {
  explicit CUfunc_st(std::string mangled_name);

  const std::string name;
  const bool spins;                       // It lasts as long as its first argument says.
  const std::vector<int> pointers;        // Which parameters are pointers, going by the name.
  std::atomic<std::uint64_t> loaded = 0;  // A bit for each context.
};

namespace kernscope::sim {

using Kernel = CUfunc_st;

/// The share of a multiprocessor's warp slots that one block takes.
std::int64_t warp_slots(std::int64_t threads_per_block);

}  // namespace kernscope::sim
