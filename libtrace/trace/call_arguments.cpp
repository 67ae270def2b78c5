// Reads the stream, event, size and address out of a call's parameters. CUPTI has a struct for each
// function, and the same thing goes by a few names in them, so one template reads them all.

#include <cupti.h>

#include <type_traits>

#include "trace/call_table.hpp"

namespace kernscope::trace {
namespace {

using spool::CallClass;

template <typename Value>
std::int64_t as_integer(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<std::intptr_t>(value);
  } else {
    return static_cast<std::int64_t>(value);
  }
}

// Returns the expression if it compiles for `p`.
#define KERNSCOPE_TRY(expression)                       \
  if constexpr (requires { as_integer(expression); }) { \
    return as_integer(expression);                      \
  }

constexpr std::int64_t no_stream = -1;

std::int64_t stream_of(const auto& p, [[maybe_unused]] bool succeeded) {
  KERNSCOPE_TRY(p.stream)
  KERNSCOPE_TRY(p.hStream)
  if (!succeeded) return no_stream;
  KERNSCOPE_TRY(p.config->stream)
  KERNSCOPE_TRY(p.config->hStream)
  return no_stream;
}

std::int64_t event_of(const auto& p) {
  KERNSCOPE_TRY(p.event)
  KERNSCOPE_TRY(p.hEvent)
  KERNSCOPE_TRY(p.start)
  KERNSCOPE_TRY(p.hStart)
  return 0;
}

std::int64_t second_event_of(const auto& p) {
  KERNSCOPE_TRY(p.end)
  KERNSCOPE_TRY(p.hEnd)
  return 0;
}

std::int64_t bytes_of(const auto& p) {
  // The count of a batch is that of its copies.
  if constexpr (requires { p.sizes; }) return 0;
  KERNSCOPE_TRY(p.count)
  KERNSCOPE_TRY(p.size)
  KERNSCOPE_TRY(p.bytesize)
  KERNSCOPE_TRY(p.ByteCount)
  KERNSCOPE_TRY(p.N * sizeof p.uc)
  KERNSCOPE_TRY(p.N * sizeof p.us)
  KERNSCOPE_TRY(p.N * sizeof p.ui)
  // Those of a CUDA array count elements.
  if constexpr (requires { p.desc; }) return 0;
  KERNSCOPE_TRY(p.width * p.height)
  KERNSCOPE_TRY(p.WidthInBytes * p.Height)
  KERNSCOPE_TRY(p.extent.width * p.extent.height * p.extent.depth)
  return 0;
}

// A pitched allocation takes more than it asks for.
std::int64_t allocated_bytes_of(const auto& p) {
  KERNSCOPE_TRY(p.pitch != nullptr ? *p.pitch * p.height : 0)
  KERNSCOPE_TRY(p.pPitch != nullptr ? *p.pPitch * p.Height : 0)
  KERNSCOPE_TRY(p.pitchedDevPtr->pitch * p.extent.height * p.extent.depth)
  return bytes_of(p);
}

// An allocation passes the place for the address, and the others pass the address.
template <typename Pointer>
std::int64_t address_in(Pointer pointer) {
  if constexpr (requires { as_integer(*pointer); }) {
    return pointer != nullptr ? as_integer(*pointer) : 0;
  } else {
    return as_integer(pointer);
  }
}

std::int64_t address_of(const auto& p) {
  KERNSCOPE_TRY(address_in(p.devPtr))
  KERNSCOPE_TRY(address_in(p.dptr))
  KERNSCOPE_TRY(address_in(p.ptr))
  KERNSCOPE_TRY(address_in(p.pHost))
  KERNSCOPE_TRY(address_in(p.pp))
  KERNSCOPE_TRY(address_in(p.p))
  KERNSCOPE_TRY(p.pitchedDevPtr->ptr)
  KERNSCOPE_TRY(address_in(p.handle))
  return 0;
}

void add_virtual_memory([[maybe_unused]] const auto& p, [[maybe_unused]] Arguments& arguments) {
  if constexpr (requires { p.handle, p.prop->location; }) {
    arguments.created = arguments.extra;
    if (p.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE)
      arguments.device = p.prop->location.id;
  } else if constexpr (requires { p.handle, p.ptr; }) {
    arguments.mapped = as_integer(p.handle);
  }
}

#undef KERNSCOPE_TRY

template <typename Parameters, CallClass call_class>
Arguments read(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const Parameters*>(parameters);
  constexpr bool transfers = call_class == CallClass::copy || call_class == CallClass::memset;
  Arguments arguments;
  const std::int64_t stream = stream_of(p, succeeded);
  // A copy or memset that names no stream runs on the default one.
  arguments.has_stream = stream != no_stream || transfers;
  arguments.stream = stream != no_stream ? reinterpret_cast<void*>(stream) : nullptr;
  if constexpr (transfers || call_class == CallClass::prefetch) {
    arguments.value = bytes_of(p);
  } else if constexpr (call_class == CallClass::allocate || call_class == CallClass::release) {
    arguments.value = succeeded ? allocated_bytes_of(p) : bytes_of(p);
    arguments.extra = succeeded ? address_of(p) : 0;
    if (succeeded) add_virtual_memory(p, arguments);
  } else {
    arguments.value = event_of(p);
    arguments.extra = second_event_of(p);
  }
  return arguments;
}

template <typename Parameters, CallClass call_class>
constexpr ArgumentReader reader_for() {
  // A handle that was just destroyed must not be looked up.
  if constexpr (call_class == CallClass::other || call_class == CallClass::handle ||
                call_class == CallClass::setup || call_class == CallClass::teardown) {
    return nullptr;
  } else {
    return read<Parameters, call_class>;
  }
}

// CUDA 12 has these, and the headers of 13 keep only their ids.
struct cudaEventElapsedTime_v3020_params {
  float* ms;
  cudaEvent_t start, end;
};
struct cudaMemPrefetchAsync_v8000_params {
  const void* devPtr;
  std::size_t count;
  int dstDevice;
  cudaStream_t stream;
};
using cudaMemPrefetchAsync_ptsz_v8000_params = cudaMemPrefetchAsync_v8000_params;

constexpr std::uint32_t RUNTIME_ids = 0, DRIVER_ids = 1 << 16;

}  // namespace

ArgumentReader argument_reader(Api api, std::uint32_t id) {
#define KERNSCOPE_CALL(API, name)                   \
  case API##_ids + CUPTI_##API##_TRACE_CBID_##name: \
    return reader_for<name##_params, spool::classify_call(#name)>();
  switch ((api == Api::runtime ? RUNTIME_ids : DRIVER_ids) + id) {
#include "calls.inc"
    KERNSCOPE_CALL(RUNTIME, cudaEventElapsedTime_v3020)
    KERNSCOPE_CALL(RUNTIME, cudaMemPrefetchAsync_v8000)
    KERNSCOPE_CALL(RUNTIME, cudaMemPrefetchAsync_ptsz_v8000)
    default: return nullptr;
  }
#undef KERNSCOPE_CALL
}

}  // namespace kernscope::trace
