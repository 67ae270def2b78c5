// PyTorch's CUDA allocator tells its profiler of every tensor, whether or not that is running, by
// calling from libc10_cuda.so into libc10.so. The preloaded library stands between the two.

#include "trace/api_tracing.hpp"
#include "trace/cupti_library.hpp"
#include "trace/memory_records.hpp"

namespace kernscope::trace {
namespace {

using What = spool::Memory::What;

// c10::Device.
struct TorchDevice {
  static constexpr std::int8_t cuda = 1;
  std::int8_t type, index;
};

void* symbol_in(const char* library, const char* name) {
  // The handle stays open, so that the function cannot be unloaded.
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

// Python loads PyTorch's libraries privately, where RTLD_NEXT does not look.
void* find_original(const char* name, const void* caller) {
  const Unnoticed unnoticed;
  void* found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) found = symbol_in("libc10.so", name);
  if (Dl_info module; found == nullptr && dladdr(caller, &module) != 0) {
    found = symbol_in(module.dli_fname, name);
  }
  dlerror();
  return found;
}

template <typename... Parameters>
void pass_on(void (*self)(Parameters...), std::atomic<void*>& original, const char* name,
             const void* caller, Parameters... arguments) {
  if (original == nullptr) [[unlikely]] {
    original = find_original(name, caller);
  }
  const auto function = reinterpret_cast<decltype(self)>(original.load());
  if (function != nullptr && function != self) function(arguments...);
}

void note(What what, spool::Memory record, TorchDevice device) {
  if (device.type != TorchDevice::cuda || device.index < 0 ||
      !cupti.usable.load(std::memory_order_relaxed))
    return;
  ThreadState* thread = this_thread();
  if (thread == nullptr) return;
  const Busy busy;
  record.tick = thread->now();
  record.device = static_cast<std::uint8_t>(device.index);
  write_memory(*thread, what, record,
               record.bytes > 0 ? site_of_allocation(*thread) : spool::no_site);
}

}  // namespace

// Each has two names, as the totals were signed before PyTorch 2.
#define KERNSCOPE_TENSOR_HOOK(name)                                                            \
  KERNSCOPE_EXPORT void name(std::int64_t address, std::int64_t bytes, std::int64_t allocated, \
                             std::int64_t reserved, TorchDevice device) {                      \
    static std::atomic<void*> original;                                                        \
    note(What::tensor,                                                                         \
         {.bytes = bytes, .address = address, .allocated = allocated, .reserved = reserved},   \
         device);                                                                              \
    pass_on(name, original, #name, __builtin_return_address(0), address, bytes, allocated,     \
            reserved, device);                                                                 \
  }

#define KERNSCOPE_FAILURE_HOOK(name)                                                            \
  KERNSCOPE_EXPORT void name(std::int64_t bytes, std::int64_t allocated, std::int64_t reserved, \
                             TorchDevice device) {                                              \
    static std::atomic<void*> original;                                                         \
    note(What::tensor_failure, {.bytes = bytes, .allocated = allocated, .reserved = reserved},  \
         device);                                                                               \
    pass_on(name, original, #name, __builtin_return_address(0), bytes, allocated, reserved,     \
            device);                                                                            \
  }

// NOLINTBEGIN(bugprone-reserved-identifier): mangled names.
KERNSCOPE_TENSOR_HOOK(_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE)
KERNSCOPE_TENSOR_HOOK(_ZN3c1027reportMemoryUsageToProfilerEPvlllNS_6DeviceE)
KERNSCOPE_FAILURE_HOOK(_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE)
KERNSCOPE_FAILURE_HOOK(_ZN3c1027reportOutOfMemoryToProfilerElllNS_6DeviceE)
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace kernscope::trace
