#include "harness.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <mutex>

extern "C" void __cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*,
                                       dim3*, dim3*, int*);

namespace kernscope::sim {
namespace {

constexpr std::size_t buffer_size = 4096;

std::mutex mutex;
std::vector<Bytes> returned;
std::uint8_t filler = 0;

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::memset(std::malloc(buffer_size), filler, buffer_size));
  *size = buffer_size;
  *most_records = 0;
}

void take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used) {
  const std::lock_guard lock(mutex);
  returned.emplace_back(buffer, buffer + used);
  std::free(buffer);
}

const char* registered_spin() {
  static const char stub = 0;
  __cudaRegisterFunction(nullptr, &stub, nullptr, "_Z4spinyPi", -1, nullptr, nullptr, nullptr,
                         nullptr, nullptr);
  return &stub;
}

}  // namespace

int status_of_child(const char* settings, void (*body)()) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    alarm(60);
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_LAUNCH_BLOCKING",
                             "CUDA_INJECTION64_PATH", "KERNSCOPE_SIM_LAUNCH_NS"}) {
      unsetenv(name);
    }
    setenv("KERNSCOPE_SIM", settings, 1);
    body();
    std::fflush(nullptr);
    _exit(::testing::Test::HasFailure());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void start_recording(std::initializer_list<CUpti_ActivityKind> more_kinds) {
  EXPECT_EQ(cuptiActivityRegisterCallbacks(give_buffer, take_buffer), CUPTI_SUCCESS);
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    EXPECT_EQ(cuptiActivityEnable(kind), CUPTI_SUCCESS);
  }
  for (const auto kind : more_kinds) EXPECT_EQ(cuptiActivityEnable(kind), CUPTI_SUCCESS);
}

std::vector<Bytes> delivered() {
  const std::lock_guard lock(mutex);
  return returned;
}

void fill_buffers_with(std::uint8_t byte) {
  filler = byte;
}

std::vector<Bytes> flushed_records(CUpti_ActivityKind kind, std::size_t size, bool forced) {
  cuptiActivityFlushAll(forced);
  std::vector<Bytes> records;
  for (Bytes& buffer : delivered()) {
    const std::size_t used = buffer.size();
    buffer.resize(used + size);
    CUpti_Activity* record = nullptr;
    while (cuptiActivityGetNextRecord(buffer.data(), used, &record) == CUPTI_SUCCESS) {
      const auto* start = reinterpret_cast<const std::uint8_t*>(record);
      if (record->kind == kind) records.emplace_back(start, start + size);
    }
  }
  return records;
}

std::vector<KernelRecord> flushed_kernels(bool forced) {
  auto kernels = flushed<KernelRecord>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, forced);
  std::sort(kernels.begin(), kernels.end(), [](auto& a, auto& b) { return a.gridId < b.gridId; });
  return kernels;
}

std::vector<KernelRecord> finished_kernels() {
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  return flushed_kernels();
}

cudaError_t spin(Nanos length, cudaStream_t stream, unsigned blocks, void* memory) {
  static const char* const stub = registered_spin();
  void* arguments[] = {&length, &memory};
  return cudaLaunchKernel(stub, blocks, 1024, arguments, 0, stream);
}

cudaStream_t new_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, flags), cudaSuccess);
  return stream;
}

cudaEvent_t recorded_event(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  EXPECT_EQ(cudaEventCreate(&event), cudaSuccess);
  EXPECT_EQ(cudaEventRecord(event, stream), cudaSuccess);
  return event;
}

char* device_memory(std::size_t bytes) {
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  return static_cast<char*>(memory);
}

char* pinned_memory(std::size_t bytes) {
  void* memory = nullptr;
  EXPECT_EQ(cudaMallocHost(&memory, bytes), cudaSuccess);
  return static_cast<char*>(memory);
}

CUpti_SubscriberHandle subscribe(CUpti_CallbackFunc callback,
                                 std::initializer_list<CUpti_CallbackDomain> domains) {
  CUpti_SubscriberHandle handle = nullptr;
  EXPECT_EQ(cuptiSubscribe(&handle, callback, nullptr), CUPTI_SUCCESS);
  for (const auto domain : domains) EXPECT_EQ(cuptiEnableDomain(1, handle, domain), CUPTI_SUCCESS);
  return handle;
}

void note_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const bool api = domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API;
  seen.push_back({id, api ? *static_cast<const CUpti_CallbackData*>(data) : CUpti_CallbackData{}});
}

void watch_calls() {
  subscribe(note_call, {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API});
}

std::vector<CUpti_ActivityAPI> calls(CUpti_ActivityKind kind) {
  return flushed<CUpti_ActivityAPI>(kind);
}

}  // namespace kernscope::sim
