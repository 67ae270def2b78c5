#pragma once

#include <dlfcn.h>

namespace kernscope::record {

/// The CUDA driver's library, or null. Loading it starts nothing.
inline void* load_driver() {
  return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
}

}  // namespace kernscope::record
