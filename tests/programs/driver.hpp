// Calls the driver API through dlopen.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

inline void* find(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) std::exit(1);
  return function;
}

inline void check(CUresult result, const char* name) {
  if (result == CUDA_SUCCESS) return;
  std::fprintf(stderr, "%s failed with %d\n", name, result);
  std::exit(2);
}

// The inner macro sees the name with the version suffix that cuda.h gives it.
#define CALL_EXACT(name, ...) \
  check(reinterpret_cast<decltype(&(name))>(find(#name))(__VA_ARGS__), #name)
#define CALL(name, ...) CALL_EXACT(name, __VA_ARGS__)
