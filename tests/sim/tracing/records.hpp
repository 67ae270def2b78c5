// Writes each kind of activity record, if it is enabled. Host intervals end now.
#pragma once

#include <cupti.h>

#include "model/gpu.hpp"
#include "model/work.hpp"

namespace kernscope::sim {

/// A time as CUPTI reports it.
std::uint64_t host_timestamp(Nanos time);
std::uint64_t gpu_timestamp(Nanos time);

void record_kernel(const Launch& launch, const Placement& placement);
void record_copy(const Copy& copy, const Placement& placement);
void record_fill(const Fill& fill, const Placement& placement);
void record_migration(const Migration& migration, const Placement& placement, bool on_fault);

void record_device(const Device& device);
void record_context(const Context& context);
void record_stream(const Stream& stream);
void record_event(const Event& event, const Stream& stream);

void record_call(CUpti_ActivityKind kind, CUpti_CallbackId id, Nanos start, CUresult result);
void record_overhead(CUpti_ActivityOverheadKind kind, Nanos start);

/// What a wait or a query was for.
struct Awaited {
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  CUpti_ActivitySynchronizationType type;
  std::uint32_t context, stream = none, event = none;
  std::uint64_t recording = 0;
};

void record_wait(const Awaited& awaited, Nanos start, CUresult result);

/// Unified memory is traced only for the counters that were configured.
void configure_counter(CUpti_ActivityUnifiedMemoryCounterKind kind, bool on);

}  // namespace kernscope::sim
