// The few functions of NVML that the collector calls. They run in its process, where there is no
// device model, so they only tell what the environment says.
#include <cstdlib>
#include <string_view>

namespace {

constexpr int success = 0, uninitialized = 1, invalid_argument = 2, not_found = 6;
constexpr int insufficient_size = 7;

int starts = 0;

unsigned setting(const char* name, unsigned otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<unsigned>(std::strtoul(text, nullptr, 0)) : otherwise;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() {
  ++starts;
  return success;
}

int nvmlShutdown() {
  --starts;
  return success;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  constexpr std::string_view form = "GPU-00000000-0000-0000-0000-000000000000";
  const std::string_view text = uuid;
  if (starts == 0) return uninitialized;
  if (!text.starts_with("GPU-") || text.size() != form.size()) return not_found;
  *device = &starts;
  return success;
}

int nvmlDeviceGetClockInfo(void* /*device*/, int type, unsigned* mhz) {
  constexpr int memory = 2, video = 3;
  if (type > video) return invalid_argument;
  *mhz = type == memory ? 2000 : setting("KERNSCOPE_SIM_MHZ", 1500);
  return success;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
  *reasons = setting("KERNSCOPE_SIM_THROTTLE", 0);
  return success;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* /*infos*/) {
  const unsigned room = *count;
  *count = setting("KERNSCOPE_SIM_USERS", 1);
  return *count <= room ? success : insufficient_size;
}
}
// NOLINTEND(readability-identifier-naming)
