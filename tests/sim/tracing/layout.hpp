// The sizes of activity records in each version of CUPTI, and the fields that GPU records share.
#pragma once

#include <cupti.h>

#include <cstddef>
#include <cstdint>

namespace kernscope::sim {

/// A kind that today's headers do not know. Only the future version writes it.
inline constexpr auto future_kind = static_cast<CUpti_ActivityKind>(CUPTI_ACTIVITY_KIND_COUNT + 40);

/// 0 for a kind that the simulator does not write.
std::size_t record_size(CUpti_ActivityKind kind);

/// The start of a kernel, copy or memset record.
struct GpuRecord {
  CUpti_ActivityKind kind;
  std::uint32_t own_fields[3];
  std::uint64_t start, end;
};

/// Null for a record of any other kind.
GpuRecord* as_gpu_record(void* record);

std::uint32_t context_of(const GpuRecord& record);

}  // namespace kernscope::sim
