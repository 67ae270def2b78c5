#include "probe/records.hpp"

#include <algorithm>
#include <atomic>
#include <string>

#include "probe/cupti.hpp"
#include "probe/settings.hpp"

namespace probe {
namespace {

struct Totals {
  std::atomic<long> buffers, kernels, untimed, repeated, copies, memsets, graphs, calls, migrations;
} totals;

// By correlation id. No experiment makes more calls than this, and untouched pages cost nothing.
constexpr std::size_t max_ids = 1 << 23;
std::atomic<bool> has_call[max_ids], has_kernel[max_ids];

template <class Record>
const Record& as(const CUpti_Activity* record) {
  return *reinterpret_cast<const Record*>(record);
}

// The fields read here are at the same place in the records of CUPTI 12 and 13.
void tally_kernel(const CUpti_ActivityKernel10& kernel) {
  ++totals.kernels;
  if (kernel.start == 0 || kernel.end < kernel.start) ++totals.untimed;
  const bool seen = has_kernel[kernel.correlationId % max_ids].exchange(true);
  if (seen && kernel.graphId == 0) ++totals.repeated;
  if (!settings.verbose) return;
  PROBE_LOG("kernel %u %lld %lld stream %u graph %u grid %d %s", kernel.correlationId,
            since_start(kernel.start), since_start(kernel.end), kernel.streamId, kernel.graphId,
            kernel.gridX, kernel.name != nullptr ? kernel.name : "(null)");
}

void tally_copy(const CUpti_ActivityMemcpy6& copy) {
  ++totals.copies;
  if (!settings.verbose) return;
  PROBE_LOG("copy %u %lld %lld runtime-id %u", copy.correlationId, since_start(copy.start),
            since_start(copy.end), copy.runtimeCorrelationId);
}

void tally_call_record(const CUpti_ActivityAPI& call) {
  ++totals.calls;
  tally_call(call.correlationId);
  if (!settings.verbose) return;
  const bool runtime = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
  const char* name =
      call_name(runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, call.cbid);
  PROBE_LOG("call %u %lld %lld kind %d cbid %u %s", call.correlationId, since_start(call.start),
            since_start(call.end), static_cast<int>(call.kind), call.cbid,
            name != nullptr ? name : "?");
}

void tally(const CUpti_Activity* record) {
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return tally_kernel(as<CUpti_ActivityKernel10>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return tally_copy(as<CUpti_ActivityMemcpy6>(record));
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API:
      return tally_call_record(as<CUpti_ActivityAPI>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET: ++totals.memsets; break;
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE: ++totals.graphs; break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER: ++totals.migrations; break;
    default: break;
  }
}

void log_bytes(const CUpti_Activity* record, const void* end) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(record);
  const std::ptrdiff_t size = static_cast<const std::uint8_t*>(end) - first;
  std::string hex;
  for (std::ptrdiff_t i = 0; i < std::min<std::ptrdiff_t>(size, 512); ++i) {
    hex += {"0123456789abcdef"[first[i] / 16], "0123456789abcdef"[first[i] % 16]};
  }
  PROBE_LOG("raw kind %d bytes %td %s", static_cast<int>(record->kind), size, hex.c_str());
}

}  // namespace

void tally_call(std::uint32_t correlation) {
  has_call[correlation % max_ids].store(true, std::memory_order_relaxed);
}

void tally_records(std::uint8_t* buffer, std::size_t used) {
  ++totals.buffers;
  if (used == 0) return;
  CUptiResult result{};
  for (CUpti_Activity* record = nullptr; result == CUPTI_SUCCESS;) {
    const CUpti_Activity* previous = record;
    result = CUPTI_QUIETLY(cuptiActivityGetNextRecord, buffer, used, &record);
    // A record carries no length: it ends where the next begins.
    const void* end = result == CUPTI_SUCCESS ? static_cast<void*>(record) : buffer + used;
    if (previous != nullptr && settings.verbose) log_bytes(previous, end);
    if (result == CUPTI_SUCCESS) tally(record);
  }
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) log_result("cuptiActivityGetNextRecord", result);
}

void log_totals() {
  long unpaired = 0;
  for (std::size_t id = 0; id < max_ids; ++id) unpaired += has_kernel[id] && !has_call[id];
  std::size_t dropped = 0;
  CUPTI_LOGGED(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
  PROBE_LOG(
      "totals kernels=%ld untimed=%ld repeated=%ld unpaired=%ld copies=%ld memsets=%ld graphs=%ld "
      "calls=%ld migrations=%ld buffers=%ld dropped=%zu",
      totals.kernels.load(), totals.untimed.load(), totals.repeated.load(), unpaired,
      totals.copies.load(), totals.memsets.load(), totals.graphs.load(), totals.calls.load(),
      totals.migrations.load(), totals.buffers.load(), dropped);
}

}  // namespace probe
