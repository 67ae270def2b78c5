// The small CUDA program that `kernscope doctor` records. It runs in a process of its own, because
// a broken driver or CUPTI can crash or hang. It writes "STEP RESULT DETAIL" lines for the doctor.

#include <unistd.h>

#include <cstdio>

#include "record/driver.hpp"
#include "record/record.hpp"

namespace kernscope::record {
namespace {

// Any driver compiles this for any GPU that CUPTI 12 supports.
constexpr char empty_kernel[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry kernscope_probe() { ret; }\n";

class Driver {
 public:
  explicit Driver(void* library) : library_(library) {}

  /// Reports a failure, and returns false.
  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const int result = invoke(name, arguments...);
    if (result == 0) return true;
    const char* error = nullptr;
    invoke("cuGetErrorName", result, &error);
    std::printf("%s %d %s\n", name, result, error != nullptr ? error : "an unknown error");
    return false;
  }

 private:
  template <typename... Arguments>
  int invoke(const char* name, Arguments... arguments) const {
    constexpr int not_found = 500;
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
    return function != nullptr ? function(arguments...) : not_found;
  }

  void* library_;
};

}  // namespace

int probe_gpu() {
  alarm(60);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  void* library = load_driver();
  if (library == nullptr) {
    std::printf("load 1 %s\n", dlerror());
    return 1;
  }
  const Driver driver(library);
  int version = 0, device = 0;
  if (!driver.call("cuDriverGetVersion", &version)) return 1;
  std::printf("version %d\n", version);

  void *context = nullptr, *module = nullptr, *kernel = nullptr;
  void* const none = nullptr;
  const bool ran =
      driver.call("cuInit", 0U) && driver.call("cuDeviceGet", &device, 0) &&
      driver.call("cuDevicePrimaryCtxRetain", &context, device) &&
      driver.call("cuCtxSetCurrent", context) &&
      driver.call("cuModuleLoadData", &module, +empty_kernel) &&
      driver.call("cuModuleGetFunction", &kernel, module, +"kernscope_probe") &&
      driver.call("cuLaunchKernel", kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U, none, none, none) &&
      driver.call("cuCtxSynchronize");
  if (ran) std::printf("ran 0\n");
  return ran ? 0 : 1;
}

}  // namespace kernscope::record
