#pragma once

#include <vector>

#include "analysis/memory/memory_use.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis {

inline constexpr std::int32_t out_of_memory_code =
    2;  // The same in the runtime, the driver and HIP.

/// What a call or a memory event does to the memory that is held.
struct MemoryRole {
  enum class Does : std::uint8_t {
    nothing,
    // Calls, which do this as they return,
    allocate,
    allocate_unsized,
    fail,
    create_handle,
    map,
    // or as they begin. Thus no address is given out twice, however threads overlap.
    release,
    unmap,
    release_handle,
    reset,
    // The events of model/memory_events.hpp.
    allocation,
    tensor,
    tensor_failure,
    tensor_totals,
    physical,
    mapping,
    context_end,
    process_end,
  };

  Does does = Does::nothing;
  Pool pool = Pool::device;
  bool outlives_context = false;

  bool acts_on_return() const { return does != Does::nothing && does < Does::release; }
};

/// By label.
std::vector<MemoryRole> memory_roles(const model::Catalog& catalog);

}  // namespace kernscope::analysis
