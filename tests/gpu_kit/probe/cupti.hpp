// Calls into a libcupti that is loaded at run time, and the probe's log.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include <cstdio>

/// One line on stderr, in a single write.
#define PROBE_LOG(format, ...) dprintf(2, "probe " format "\n", __VA_ARGS__)

/// The result of a CUPTI function, or CUPTI_ERROR_NOT_SUPPORTED if this libcupti lacks it.
#define CUPTI_QUIETLY(name, ...)                                                            \
  [&] {                                                                                     \
    static const auto function = reinterpret_cast<decltype(&(name))>(probe::lookup(#name)); \
    return function != nullptr ? function(__VA_ARGS__) : CUPTI_ERROR_NOT_SUPPORTED;         \
  }()

/// Whether it succeeded. Failures are logged, and under `verbose` so is every other result.
#define CUPTI_LOGGED(name, ...) \
  probe::log_result(#name "(" #__VA_ARGS__ ")", CUPTI_QUIETLY(name, __VA_ARGS__))

namespace probe {

/// Takes the copy that the program has mapped, else $KERNSCOPE_PROBE_CUPTI, else the loader's.
bool load_cupti();

void* lookup(const char* name);
bool log_result(const char* call, CUptiResult result);

/// The name of a runtime or driver call, or null if the id has none.
const char* call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/// CUPTI's default clock.
unsigned long long now();

/// Nanoseconds since CUPTI was loaded: few enough digits for awk to subtract exactly.
long long since_start(unsigned long long timestamp);

}  // namespace probe
