#include "probe/cupti.hpp"

#include <cupti_version.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <initializer_list>

#include "probe/settings.hpp"

namespace probe {
namespace {

void* library = nullptr;
unsigned long long start = 0;

void* open_cupti() {
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
    if (void* mapped = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return mapped;
  }
  const char* path = std::getenv("KERNSCOPE_PROBE_CUPTI");
  return dlopen(path != nullptr && *path != '\0' ? path : "libcupti.so.13", RTLD_LAZY);
}

}  // namespace

bool load_cupti() {
  start = now();
  library = open_cupti();
  if (library == nullptr) {
    PROBE_LOG("error %s", dlerror());
    return false;
  }
  Dl_info place{};
  std::uint32_t version = 0;
  CUPTI_LOGGED(cuptiGetVersion, &version);
  dladdr(lookup("cuptiGetVersion"), &place);
  PROBE_LOG("cupti %u %s", version, place.dli_fname != nullptr ? place.dli_fname : "?");
  return true;
}

void* lookup(const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) PROBE_LOG("missing %s", name);
  return function;
}

bool log_result(const char* call, CUptiResult result) {
  const bool succeeded = result == CUPTI_SUCCESS;
  if (!succeeded || settings.verbose) {
    PROBE_LOG("%s %d from %s", succeeded ? "result" : "error", static_cast<int>(result), call);
  }
  return succeeded;
}

const char* call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const char* name = nullptr;
  return CUPTI_QUIETLY(cuptiGetCallbackName, domain, id, &name) == CUPTI_SUCCESS ? name : nullptr;
}

unsigned long long now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

long long since_start(unsigned long long timestamp) {
  return static_cast<long long>(timestamp - start);
}

}  // namespace probe
