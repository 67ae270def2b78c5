#include "record/nvml.hpp"

#include <dlfcn.h>

#include <vector>

#include "model/catalog.hpp"

namespace kernscope::record {
namespace {

// The values of nvmlClockType_t, and the bits of nvmlClocksThrottleReason.
constexpr int multiprocessor_clock = 1, memory_clock = 2;
constexpr unsigned long long idle = 0x1, power_cap = 0x4, hardware_slowdown = 0x8;
constexpr unsigned long long thermal_slowdowns = 0x20 | 0x40, power_brake = 0x80;

/// Room for a nvmlProcessInfo_t of any version. In a container its pid is of no use.
struct ProcessInfo {
  std::uint64_t words[4];
};

std::int64_t throttling_in(unsigned long long reasons) {
  using model::Conditions;
  return ((reasons & (power_cap | power_brake)) != 0 ? Conditions::by_power : 0) |
         ((reasons & thermal_slowdowns) != 0 ? Conditions::by_heat : 0) |
         ((reasons & hardware_slowdown) != 0 ? Conditions::by_hardware : 0);
}

}  // namespace

template <typename... Arguments>
bool Nvml::call(const char* name, Arguments... arguments) const {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
  return function != nullptr && function(arguments...) == 0;
}

Nvml::Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL)) {
  works_ = library_ != nullptr && call("nvmlInit_v2");
}

Nvml::~Nvml() {
  if (works_) call("nvmlShutdown");
}

std::optional<Nvml::Sample> Nvml::sample(const std::string& uuid) const {
  void* gpu = nullptr;
  if (!works_ || !call("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &gpu)) return {};
  const auto clock = [&](int type) {
    unsigned mhz = 0;
    return call("nvmlDeviceGetClockInfo", gpu, type, &mhz) ? mhz : 0;
  };
  unsigned long long reasons = 0;
  // Drivers before 535 have only the older name.
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", gpu, &reasons)) {
    call("nvmlDeviceGetCurrentClocksThrottleReasons", gpu, &reasons);
  }
  unsigned count = 256;
  std::vector<ProcessInfo> processes(count);
  if (!call("nvmlDeviceGetComputeRunningProcesses_v3", gpu, &count, processes.data())) count = 0;
  return Sample{clock(multiprocessor_clock), clock(memory_clock), throttling_in(reasons), count,
                (reasons & idle) != 0};
}

}  // namespace kernscope::record
