// What the kit's CUDA programs share. They tell the kit what to check and keep through stdout.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

/// Ends the program unless a runtime or driver call succeeds.
#define CHECK(call) check(call, #call)

/// A driver function. Not linking the driver lets these programs build where there is none.
#define DRIVER(name) reinterpret_cast<decltype(&name)>(driver_function(#name))

inline void check(int result, const char* call) {
  if (result == 0) return;
  std::fprintf(stderr, "error %d from %s\n", result, call);
  std::exit(1);
}

inline void* driver_function(const char* name) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
  check(function == nullptr, name);
  return function;
}

/// Loads an empty kernel of this name, launches it through the driver, and returns its module.
inline CUmodule launch_through_driver(const std::string& name, int blocks, cudaStream_t stream) {
  const std::string ptx =
      ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry " + name + "()\n{\nret;\n}\n";
  CUmodule module;
  CUfunction function;
  CHECK(DRIVER(cuModuleLoadData)(&module, ptx.c_str()));
  CHECK(DRIVER(cuModuleGetFunction)(&function, module, name.c_str()));
  CHECK(DRIVER(cuLaunchKernel)(function, blocks, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
  return module;
}

/// Lasts the given time, on a real GPU and on the simulated one.
__global__ void spin_kernel(unsigned long long nanoseconds) {
  unsigned long long start, time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  } while (time - start < nanoseconds);
}

inline cudaStream_t new_stream() {
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

/// What `enqueue` puts on the stream, as a graph.
template <class Enqueue>
cudaGraphExec_t capture(cudaStream_t stream, Enqueue enqueue) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

template <class Action>
long nanoseconds_of(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

/// A recording must hold this many launches of kernels with `text` in their name.
inline void expect(long launches, const std::string& text) {
  std::printf("expect %ld %s\n", launches, text.c_str());
  std::fflush(stdout);
}

/// A row for the kit's timings.tsv.
inline void measured(const std::string& subject, const std::string& metric, long value) {
  std::printf("measured\t%s\t%s\t%ld\n", subject.c_str(), metric.c_str(), value);
  std::fflush(stdout);
}

inline void measured_spread(const std::string& subject, std::vector<long> nanoseconds) {
  std::sort(nanoseconds.begin(), nanoseconds.end());
  measured(subject, "median_ns", nanoseconds[nanoseconds.size() / 2]);
  measured(subject, "p99_ns", nanoseconds[nanoseconds.size() * 99 / 100]);
  measured(subject, "max_ns", nanoseconds.back());
}

/// A count of repetitions, cut down by $KERNSCOPE_KIT_DIVISOR for a rehearsal.
inline long scaled(long count) {
  const char* divisor = std::getenv("KERNSCOPE_KIT_DIVISOR");
  return std::max(1L, count / std::max(1L, divisor != nullptr ? std::atol(divisor) : 1));
}
