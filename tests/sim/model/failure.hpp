#pragma once

#include <cuda.h>

namespace kernscope::sim {

/// Ends the CUDA call in progress with this code. The runtime's codes have the driver's numbers.
struct Failure {
  CUresult code;
};

inline void require(bool condition, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Failure{code};
}

inline void check(CUresult code) {
  require(code == CUDA_SUCCESS, code);
}

/// Answers a call through its pointer argument.
template <typename Target, typename Value>
CUresult give(Target* target, const Value& value) {
  require(target != nullptr);
  *target = static_cast<Target>(value);
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
