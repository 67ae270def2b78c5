#pragma once

#include "spool/records.hpp"

namespace kernscope::spool {

/// What the record of a call does not tell about memory. The flags are the What, and the name is
/// the site's slot.
struct Memory {
  enum class What : std::uint8_t {
    tensor,          // PyTorch's allocator handed out `bytes`, or took them back if negative.
    tensor_failure,  // It could not.
    physical,        // cuMemCreate made `handle`.
    mapping,         // cuMemMap put `handle` at `address`.
    context_end,
  };

  Head head;
  Tick tick;
  std::int64_t bytes, address, handle;
  std::int64_t allocated, reserved;  // PyTorch's totals for the device, afterwards.
  std::int32_t device, context;      // The device is this process's ordinal; -1 for the host.
};

}  // namespace kernscope::spool
