// The functions that nvcc's generated code calls to register a program's kernels and to launch
// them.
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "model/memory.hpp"
#include "runtime/entry.hpp"

namespace kernscope::sim {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_map<const void*, Kernel*> kernels;  // Never freed: records point at their names.
  std::atomic<unsigned> changes = 0;
};

struct Configuration {
  dim3 grid, block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

// A stack, because the arguments of one launch may make another.
std::vector<Configuration>& configurations() {
  thread_local auto* stack = new std::vector<Configuration>;
  return *stack;
}

}  // namespace

Kernel* find_kernel(const void* stub) {
  struct Found {
    const void* stub;
    unsigned changes;
    Kernel* kernel;
  };
  thread_local Found last{};
  auto& registry = immortal<Registry>();
  if (last.stub == stub && last.changes == registry.changes) return last.kernel;
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.kernels.find(stub);
  last = {stub, registry.changes, found == registry.kernels.end() ? nullptr : found->second};
  return last.kernel;
}

extern "C" {

void** __cudaRegisterFatBinary(void* binary) {
  return static_cast<void**>(binary);
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void**) {}

char __cudaInitModule(void**) {
  return 1;
}

void __cudaRegisterFunction(void**, const char* stub, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  auto& registry = immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  registry.kernels[stub] = new Kernel(name);
  ++registry.changes;
}

void __cudaRegisterVar(void**, char* shadow, char*, const char*, int, std::size_t size, int, int) {
  adopt(shadow, size, {MemoryKind::device});
}

void __cudaRegisterManagedVar(void**, void** address, char*, const char*, int, std::size_t size,
                              int, int) {
  *address = std::memset(allocate(size, {MemoryKind::managed, 0}), 0, size);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       void* stream) {
  auto& stack = configurations();
  if (stack.empty()) return cudaErrorMissingConfiguration;
  *grid = stack.back().grid;
  *block = stack.back().block;
  *shared_bytes = stack.back().shared_bytes;
  *static_cast<cudaStream_t*>(stream) = stack.back().stream;
  stack.pop_back();
  return cudaSuccess;
}

// A kernel's handle is the address of its stub.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel_ptsz(const void*, dim3, dim3, void**, std::size_t, cudaStream_t);

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                    std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel_ptsz(kernel, grid, block, arguments, shared_bytes, stream);
}

/// Makes `run(context)` the body of the next kernel that this thread launches.
void kernscopeSimulateNextKernel(void (*run)(void*), void* context) {
  this_thread.next_kernel = {run, context};
}

}  // extern "C"

}  // namespace kernscope::sim
