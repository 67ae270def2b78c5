#pragma once

#include "model/settings.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {

/// The error that every call which needs the driver gets, if any.
inline CUptiResult standing_error() {
  if (subscriber.detached) return CUPTI_ERROR_UNKNOWN;
  return static_cast<CUptiResult>(settings().subscribe_error);
}

/// Makes a change, unless there is a standing error or an argument is wrong.
template <typename Change>
CUptiResult apply_if(bool valid, Change change) {
  if (const CUptiResult error = standing_error()) return error;
  if (!valid) return CUPTI_ERROR_INVALID_PARAMETER;
  change();
  return CUPTI_SUCCESS;
}

/// The name of a runtime or driver callback in this version of CUPTI, or null.
const char* callback_name(CUpti_CallbackDomain domain, CUpti_CallbackId id);

}  // namespace kernscope::sim
