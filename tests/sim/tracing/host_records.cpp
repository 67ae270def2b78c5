#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "tracing/buffers.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

std::uint32_t process_id() {
  static const std::uint32_t id = getpid();
  return id;
}

std::uint32_t thread_id() {
  thread_local const std::uint32_t system_id = static_cast<std::uint32_t>(syscall(SYS_gettid));
  return subscriber.system_thread_ids ? system_id : static_cast<std::uint32_t>(pthread_self());
}

template <typename Record>
void write(const Record& record) {
  write_record(std::as_bytes(std::span(&record, 1)), 0);
}

template <typename Record>
void write_if_enabled(const Record& record) {
  if (subscriber.kinds[record.kind]) write(record);
}

CUpti_ActivityStreamFlag flag_of(const Stream& stream) {
  if (&stream == &stream.context->legacy) return CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL;
  return stream.blocking() ? CUPTI_ACTIVITY_STREAM_CREATE_FLAG_DEFAULT
                           : CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING;
}

}  // namespace

std::uint64_t host_timestamp(Nanos time) {
  return time + settings().clock_offset;
}

void record_device(const Device& device) {
  write_if_enabled(CUpti_ActivityDevice5{
      .kind = CUPTI_ACTIVITY_KIND_DEVICE,
      .globalMemoryBandwidth = hardware::device_rate * 1'000'000,  // In kB a second.
      .globalMemorySize = hardware::memory_bytes,
      .l2CacheSize = hardware::cache_bytes,
      .numThreadsPerWarp = hardware::warp_size,
      .coreClockRate = hardware::clock_khz,
      .numMemcpyEngines = hardware::copy_engines,
      .numMultiprocessors = hardware::multiprocessors,
      .maxWarpsPerMultiprocessor = hardware::warps_per_multiprocessor,
      .maxBlocksPerMultiprocessor = hardware::blocks_per_multiprocessor,
      .maxSharedMemoryPerMultiprocessor = hardware::shared_bytes_per_multiprocessor,
      .maxRegistersPerMultiprocessor = hardware::registers_per_multiprocessor,
      .maxRegistersPerBlock = hardware::registers_per_multiprocessor,
      .maxSharedMemoryPerBlock = hardware::shared_bytes_per_block,
      .maxThreadsPerBlock = hardware::threads_per_block,
      .computeCapabilityMajor = hardware::capability_major,
      .computeCapabilityMinor = hardware::capability_minor,
      .id = static_cast<std::uint32_t>(device.ordinal),
      .uuid = device.uuid,
      .name = hardware::name,
      .isCudaVisible = 1});
}

void record_context(const Context& context) {
  write_if_enabled(
      CUpti_ActivityContext3{.kind = CUPTI_ACTIVITY_KIND_CONTEXT,
                             .contextId = context.id,
                             .deviceId = static_cast<std::uint32_t>(context.device->ordinal),
                             .computeApiKind = CUPTI_ACTIVITY_COMPUTE_API_CUDA,
                             .nullStreamId = static_cast<std::uint16_t>(context.legacy.id)});
  record_stream(context.legacy);
}

void record_stream(const Stream& stream) {
  write_if_enabled(CUpti_ActivityStream{CUPTI_ACTIVITY_KIND_STREAM, stream.context->id, stream.id,
                                        static_cast<std::uint32_t>(stream.priority),
                                        flag_of(stream), this_thread.correlation});
}

void record_event(const Event& event, const Stream& stream) {
  write_if_enabled(CUpti_ActivityCudaEvent2{
      .kind = CUPTI_ACTIVITY_KIND_CUDA_EVENT,
      .correlationId = this_thread.correlation,
      .contextId = stream.context->id,
      .streamId = stream.id,
      .eventId = event.id,
      .deviceId = static_cast<std::uint32_t>(stream.context->device->ordinal),
      .cudaEventSyncId = event.recording});
}

void record_call(CUpti_ActivityKind kind, CUpti_CallbackId id, Nanos start, CUresult result) {
  write(CUpti_ActivityAPI{kind, id, host_timestamp(start), host_timestamp(now()), process_id(),
                          thread_id(), this_thread.correlation, result});
}

void record_overhead(CUpti_ActivityOverheadKind kind, Nanos start) {
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_OVERHEAD]) return;
  const bool newer_kind = kind > CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE;
  if (newer_kind && settings().cupti == CuptiVersion::v12_1) return;
  CUpti_ActivityOverhead3 record{.kind = CUPTI_ACTIVITY_KIND_OVERHEAD,
                                 .overheadKind = kind,
                                 .objectKind = CUPTI_ACTIVITY_OBJECT_THREAD,
                                 .objectId = {.pt = {process_id(), thread_id()}},
                                 .start = host_timestamp(start),
                                 .end = host_timestamp(now()),
                                 .correlationId = this_thread.correlation};
  if (kind == CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL) {
    // The client frees it.
    record.overheadData = std::calloc(1, sizeof(CUpti_ActivityOverheadCommandBufferFullData));
  }
  write(record);
}

void record_wait(const Awaited& awaited, Nanos start, CUresult result) {
  if (!subscriber.kinds[CUPTI_ACTIVITY_KIND_SYNCHRONIZATION]) return;
  write(CUpti_ActivitySynchronization2{CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, awaited.type,
                                       host_timestamp(start), host_timestamp(now()),
                                       this_thread.correlation, awaited.context, awaited.stream,
                                       awaited.event, awaited.recording, result});
}

}  // namespace kernscope::sim
