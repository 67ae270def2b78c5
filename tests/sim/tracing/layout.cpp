#include "tracing/layout.hpp"

#include "model/settings.hpp"

namespace kernscope::sim {
namespace {

constexpr std::size_t future_growth = 16;

struct Sizes {
  std::size_t v12_1, v12_8, v13_0;
};

constexpr Sizes sizes_of(CUpti_ActivityKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return {208, 208, 216};
    case CUPTI_ACTIVITY_KIND_MEMCPY: return {88, 96, 96};
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return {96, 96, 96};
    case CUPTI_ACTIVITY_KIND_MEMSET: return {88, 88, 88};
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API: return {40, 40, 40};
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
    case CUPTI_ACTIVITY_KIND_OVERHEAD: return {40, 56, 56};
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT: return {24, 56, 56};
    case CUPTI_ACTIVITY_KIND_DEVICE: return {176, 184, 184};
    case CUPTI_ACTIVITY_KIND_CONTEXT: return {16, 32, 32};
    case CUPTI_ACTIVITY_KIND_STREAM: return {24, 24, 24};
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER: return {64, 104, 104};
    default: return {};
  }
}

template <typename Record>
constexpr bool starts_as_gpu_record = offsetof(Record, start) == offsetof(GpuRecord, start) &&
                                      offsetof(Record, end) == offsetof(GpuRecord, end);

static_assert(starts_as_gpu_record<CUpti_ActivityKernel10> &&
              starts_as_gpu_record<CUpti_ActivityMemcpy6> &&
              starts_as_gpu_record<CUpti_ActivityMemcpyPtoP4> &&
              starts_as_gpu_record<CUpti_ActivityMemset4>);

}  // namespace

std::size_t record_size(CUpti_ActivityKind kind) {
  const Sizes sizes = sizes_of(kind);
  switch (settings().cupti) {
    case CuptiVersion::v12_1: return sizes.v12_1;
    case CuptiVersion::v12_8: return sizes.v12_8;
    case CuptiVersion::v13_0: return sizes.v13_0;
    case CuptiVersion::future: break;
  }
  return sizes.v13_0 > 0 || kind == future_kind ? sizes.v13_0 + future_growth : 0;
}

GpuRecord* as_gpu_record(void* record) {
  switch (static_cast<CUpti_Activity*>(record)->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_MEMCPY:
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
    case CUPTI_ACTIVITY_KIND_MEMSET: return static_cast<GpuRecord*>(record);
    default: return nullptr;
  }
}

std::uint32_t context_of(const GpuRecord& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    return reinterpret_cast<const CUpti_ActivityKernel10&>(record).contextId;
  }
  return reinterpret_cast<const CUpti_ActivityMemcpy6&>(record).contextId;
}

}  // namespace kernscope::sim
