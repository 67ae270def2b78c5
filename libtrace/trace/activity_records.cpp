// CUPTI's records only ever grow at the end. So the structs of 13.0 read every version from 12.0,
// as long as a newer field is read only where the version has it, and no struct is copied whole.
#include "trace/activity_records.hpp"

#include "trace/call_table.hpp"
#include "trace/cupti_library.hpp"
#include "trace/spool_file.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {
namespace {

using spool::Type;

std::int32_t narrow(std::uint32_t number) {
  return static_cast<std::int32_t>(number);
}

template <typename Record>
spool::Operation operation_of(Type type, const Record& record) {
  return {{.type = type},           record.start,           record.end,
          record.graphNodeId,       record.correlationId,   narrow(record.deviceId),
          narrow(record.contextId), narrow(record.streamId)};
}

void write(Writer& writer, const CUpti_ActivityKernel10& kernel) {
  writer.write_named(spool::Kernel{operation_of(Type::kernel, kernel),
                                   {kernel.gridX, kernel.gridY, kernel.gridZ},
                                   {kernel.blockX, kernel.blockY, kernel.blockZ},
                                   kernel.registersPerThread,
                                   kernel.staticSharedMemory,
                                   kernel.dynamicSharedMemory},
                     HashedText(kernel.name != nullptr ? kernel.name : "(unnamed kernel)"));
}

void write(Writer& writer, const CUpti_ActivityMemcpy6& copy) {
  writer.write(spool::Transfer{operation_of(Type::transfer, copy), copy.bytes,
                               copy.runtimeCorrelationId, -1, -1, copy.copyKind, copy.srcKind,
                               copy.dstKind});
}

void write(Writer& writer, const CUpti_ActivityMemcpyPtoP4& copy) {
  writer.write(spool::Transfer{operation_of(Type::transfer, copy), copy.bytes, 0,
                               narrow(copy.srcDeviceId), narrow(copy.dstDeviceId), copy.copyKind,
                               copy.srcKind, copy.dstKind});
}

void write(Writer& writer, const CUpti_ActivityMemset4& set) {
  spool::Transfer transfer{operation_of(Type::transfer, set), set.bytes, 0, -1, -1};
  transfer.operation.head.flags = spool::Transfer::memset;
  transfer.target_kind = static_cast<std::uint8_t>(set.memoryKind);
  writer.write(transfer);
}

void write(Writer& writer, const CUpti_ActivityAPI& call) {
  const bool runtime = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
  const HashedText& name = function_of(runtime ? Api::runtime : Api::driver, call.cbid).name;
  const bool internal = call.kind == CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API;
  const auto flags =
      static_cast<std::uint8_t>(spool::Call::from_record | (runtime ? 0 : spool::Call::driver));
  writer.write_named(spool::Call{{.type = Type::call, .flags = flags},
                                 call.start,
                                 call.end,
                                 call.correlationId,
                                 narrow(call.returnValue),
                                 -1,
                                 -1,
                                 0,
                                 call.threadId},
                     internal            ? HashedText("cuLaunch (internal)")
                     : name.text.empty() ? HashedText("(unnamed call)")
                                         : name);
}

void write(Writer& writer, const CUpti_ActivityOverhead3& overhead) {
  const bool has_details = cupti.version >= cupti_12_4;
  const bool on_thread = overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD;
  writer.write(spool::Overhead{{.type = Type::overhead},
                               overhead.start,
                               overhead.end,
                               overhead.overheadKind,
                               has_details ? overhead.correlationId : 0,
                               on_thread ? std::int64_t{overhead.objectId.pt.threadId} : -1});
  if (has_details) std::free(overhead.overheadData);
}

void write(Writer& writer, const CUpti_ActivityUnifiedMemoryCounter3& counter) {
  using What = spool::Paging::What;
  spool::Paging paging{{.type = Type::paging}, counter.start, counter.end, counter.value};
  const auto is = [&](What what, std::int32_t device) {
    paging.what = what;
    paging.device = device;
    writer.write(paging);
  };
  switch (counter.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      return is(What::to_device, narrow(counter.dstId));
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      return is(What::to_host, narrow(counter.srcId));
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
      return is(What::between_devices, narrow(counter.dstId));
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
      return is(What::gpu_faults, narrow(counter.srcId));
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT:
      // This kind has no end, and its value is an address.
      paging.end = paging.start;
      paging.amount = 1;
      return is(What::cpu_fault, -1);
    default: return;
  }
}

void write_control(const CUpti_ActivityDevice5& device) {
  // CUPTI also lists the devices that CUDA_VISIBLE_DEVICES hides.
  if (device.isCudaVisible == 0) return;
  spool::Device record{
      .head = {.type = Type::device},
      .memory_bytes = static_cast<std::int64_t>(device.globalMemorySize),
      .memory_bandwidth = static_cast<std::int64_t>(device.globalMemoryBandwidth) * 1000,
      .ordinal = narrow(device.id),
      .multiprocessors = narrow(device.numMultiprocessors),
      .compute_major = narrow(device.computeCapabilityMajor),
      .compute_minor = narrow(device.computeCapabilityMinor),
      .max_threads = narrow(device.maxWarpsPerMultiprocessor * device.numThreadsPerWarp),
      .max_blocks = narrow(device.maxBlocksPerMultiprocessor),
      .registers = narrow(device.maxRegistersPerMultiprocessor),
      .shared_bytes = narrow(device.maxSharedMemoryPerMultiprocessor)};
  std::memcpy(record.uuid, device.isMigEnabled != 0 ? &device.migUuid : &device.uuid,
              sizeof record.uuid);
  Control()->write_named(record, HashedText(device.name));
}

void write_control(const CUpti_ActivityContext3& context) {
  Control()->write(spool::Context{{.type = Type::context},
                                  narrow(context.contextId),
                                  narrow(context.deviceId),
                                  context.nullStreamId});
}

void write_control(const CUpti_ActivityStream& stream) {
  Control()->write(spool::Stream{{.type = Type::stream},
                                 narrow(stream.contextId),
                                 narrow(stream.streamId),
                                 narrow(stream.flag & CUPTI_ACTIVITY_STREAM_CREATE_MASK),
                                 narrow(stream.priority)});
}

template <typename Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

void write_any(Writer& writer, const CUpti_Activity& record) {
  switch (record.kind) {
    // Another CUPTI client in the process may have switched to the serialising kind.
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return write(writer, as<CUpti_ActivityKernel10>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return write(writer, as<CUpti_ActivityMemcpy6>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return write(writer, as<CUpti_ActivityMemcpyPtoP4>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET: return write(writer, as<CUpti_ActivityMemset4>(record));
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API:
      return write(writer, as<CUpti_ActivityAPI>(record));
    case CUPTI_ACTIVITY_KIND_OVERHEAD: return write(writer, as<CUpti_ActivityOverhead3>(record));
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return write(writer, as<CUpti_ActivityUnifiedMemoryCounter3>(record));
    case CUPTI_ACTIVITY_KIND_DEVICE: return write_control(as<CUpti_ActivityDevice5>(record));
    case CUPTI_ACTIVITY_KIND_CONTEXT: return write_control(as<CUpti_ActivityContext3>(record));
    case CUPTI_ACTIVITY_KIND_STREAM: return write_control(as<CUpti_ActivityStream>(record));
    default: return;
  }
}

}  // namespace

void spool_activity_records(std::uint8_t* buffer, std::size_t used) {
  ThreadState* thread = this_thread();
  if (thread == nullptr || used == 0) return;
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = cupti.ActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS) {
    write_any(thread->writer, *record);
  }
  // A record that CUPTI cannot step over hides the rest of the buffer.
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) ++process_header()->dropped_by_cupti;
}

}  // namespace kernscope::trace
