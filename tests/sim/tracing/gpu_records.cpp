#include <unistd.h>

#include "tracing/buffers.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

// Records of work are written under the GPU's lock, which guards these.
std::int64_t work_records = 0;
std::int64_t kernels = 0;

constinit Switches counters;

template <typename Record>
void spoil_times(Record& record, std::int64_t turn) {
  switch (turn % 3) {
    case 0: record.start = record.end = 0; break;
    case 1: record.end = 0; break;
    default: record.end = record.start - 1;
  }
}

template <typename Record>
void write_work(Record& record, const Placement& placement, bool timed = true) {
  const Settings& asked = settings();
  if (++work_records <= asked.drop_records) return count_dropped_record();
  if (timed) {
    record.start = gpu_timestamp(placement.start);
    record.end = gpu_timestamp(placement.end);
  }
  if (asked.untimed > 0 && work_records % asked.untimed == 0) {
    spoil_times(record, work_records / asked.untimed - 1);
  }
  record.deviceId = placement.device;
  record.contextId = placement.context;
  record.streamId = placement.stream;
  record.correlationId = this_thread.correlation;
  record.graphId = placement.graph;
  record.graphNodeId = std::uint64_t{placement.graph} << 32 | placement.node;
  write_record(std::as_bytes(std::span(&record, 1)), placement.end);
}

template <typename Record>
Record copy_record(CUpti_ActivityKind kind, CUpti_ActivityMemcpyKind direction, const Copy& copy) {
  return {.kind = kind,
          .copyKind = static_cast<std::uint8_t>(direction),
          .srcKind = static_cast<std::uint8_t>(copy.source.kind),
          .dstKind = static_cast<std::uint8_t>(copy.target.kind),
          .flags = copy.async,
          .bytes = copy.rows.bytes()};
}

CUpti_ActivityMemcpyKind direction_of(const Copy& copy) {
  if (copy.source.on_host()) {
    return copy.target.on_host() ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOH
                                 : CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
  }
  if (copy.target.on_host()) return CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  return copy.source.device == copy.target.device ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOD
                                                  : CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
}

void record_peer_copy(const Copy& copy, const Placement& placement) {
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_MEMCPY2]) return;
  auto record = copy_record<CUpti_ActivityMemcpyPtoP4>(CUPTI_ACTIVITY_KIND_MEMCPY2,
                                                       CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, copy);
  record.srcDeviceId = copy.source.device;
  record.srcContextId = copy.source.context;
  record.dstDeviceId = copy.target.device;
  record.dstContextId = copy.target.context;
  write_work(record, placement);
}

CUpti_ActivityUnifiedMemoryCounterKind counter_of(const Migration& migration) {
  if (migration.from == host_device) {
    return CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  }
  return migration.to == host_device
             ? CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH
             : CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD;
}

}  // namespace

std::uint64_t gpu_timestamp(Nanos time) {
  static const Nanos origin = time;
  const Settings& asked = settings();
  return host_timestamp(time) + asked.gpu_clock_skew +
         (time - origin) * asked.gpu_clock_drift / 1'000'000;
}

void record_kernel(const Launch& launch, const Placement& placement) {
  const Settings& asked = settings();
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL] || asked.no_kernel_records) return;
  CUpti_ActivityKernel10 record{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                .registersPerThread = hardware::registers_per_thread,
                                .gridX = static_cast<std::int32_t>(launch.grid.x),
                                .gridY = static_cast<std::int32_t>(launch.grid.y),
                                .gridZ = static_cast<std::int32_t>(launch.grid.z),
                                .blockX = static_cast<std::int32_t>(launch.block.x),
                                .blockY = static_cast<std::int32_t>(launch.block.y),
                                .blockZ = static_cast<std::int32_t>(launch.block.z),
                                .dynamicSharedMemory = static_cast<int>(launch.shared_bytes),
                                .gridId = ++kernels,
                                .name = launch.kernel->name.c_str()};
  const bool loses_times = subscriber.own_timestamps && (asked.cupti == CuptiVersion::v12_8 ||
                                                         asked.cupti == CuptiVersion::v13_0);
  write_work(record, placement, !loses_times);
}

void record_copy(const Copy& copy, const Placement& placement) {
  const CUpti_ActivityMemcpyKind direction = direction_of(copy);
  if (direction == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) return record_peer_copy(copy, placement);
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_MEMCPY]) return;
  auto record = copy_record<CUpti_ActivityMemcpy6>(CUPTI_ACTIVITY_KIND_MEMCPY, direction, copy);
  record.copyCount = 1;
  write_work(record, placement);
}

void record_fill(const Fill& fill, const Placement& placement) {
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_MEMSET]) return;
  CUpti_ActivityMemset4 record{.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                               .value = fill.value,
                               .bytes = fill.rows.bytes(),
                               .memoryKind = static_cast<std::uint16_t>(fill.target.kind)};
  if (fill.async) record.flags = CUPTI_ACTIVITY_FLAG_MEMSET_ASYNC;
  write_work(record, placement);
}

void record_migration(const Migration& migration, const Placement& placement, bool on_fault) {
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER]) return;
  const auto id_of = [](int device) -> std::uint32_t { return device == host_device ? 0 : device; };
  CUpti_ActivityUnifiedMemoryCounter3 record{
      .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
      .counterKind = counter_of(migration),
      .value = migration.bytes,
      .start = gpu_timestamp(placement.start),
      .end = gpu_timestamp(placement.end),
      .address = device_pointer(migration.address),
      .srcId = id_of(migration.from),
      .dstId = id_of(migration.to),
      .processId = static_cast<std::uint32_t>(getpid()),
      .flags = on_fault ? CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE
                        : CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER};
  const auto bytes = std::as_bytes(std::span(&record, 1));
  if (counters[record.counterKind]) write_record(bytes, placement.end);
  if (!on_fault) return;
  record.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT;
  record.value = 1;  // Groups of faults.
  record.srcId = placement.device;
  record.flags = CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_READ;
  if (counters[record.counterKind]) write_record(bytes, placement.end);
}

void configure_counter(CUpti_ActivityUnifiedMemoryCounterKind kind, bool on) {
  counters.set(kind, on);
}

}  // namespace kernscope::sim
