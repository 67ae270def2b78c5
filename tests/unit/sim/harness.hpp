// A process can start CUDA only once, so each test runs in a child of its own, as CUPTI's client.
#pragma once

#include <cupti.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "model/clock.hpp"

/// A test whose body runs in a new process, with KERNSCOPE_SIM set to `settings`.
#define SIM_TEST(suite, name, settings)                   \
  void suite##name();                                     \
  TEST(suite, name) {                                     \
    EXPECT_EQ(status_of_child(settings, suite##name), 0); \
  }                                                       \
  void suite##name()

namespace kernscope::sim {

inline constexpr Nanos us = 1'000, ms = 1'000'000;
inline constexpr std::size_t megabyte = 1'000'000;

/// The wait status: 0 if the body returned with no failure.
int status_of_child(const char* settings, void (*body)());

/// Records the GPU's work and the other kinds given, in buffers of 4 KB.
void start_recording(std::initializer_list<CUpti_ActivityKind> more_kinds = {});

using Bytes = std::vector<std::uint8_t>;

/// Copies of the buffers that have come back so far.
std::vector<Bytes> delivered();

/// Makes the buffers from now on start full of this byte.
void fill_buffers_with(std::uint8_t byte);

/// Flushes, and gives each record of the kind that has come back, padded to `size`.
std::vector<Bytes> flushed_records(CUpti_ActivityKind kind, std::size_t size, bool forced);

template <typename Record>
std::vector<Record> flushed(CUpti_ActivityKind kind, bool forced = true) {
  std::vector<Record> records;
  for (const Bytes& bytes : flushed_records(kind, sizeof(Record), forced)) {
    records.push_back(*reinterpret_cast<const Record*>(bytes.data()));
  }
  return records;
}

using KernelRecord = CUpti_ActivityKernel10;

/// In launch order.
std::vector<KernelRecord> flushed_kernels(bool forced = true);

/// The same, once the device is idle.
std::vector<KernelRecord> finished_kernels();

template <typename Record>
Nanos duration(const Record& record) {
  return static_cast<Nanos>(record.end - record.start);
}

/// Launches `spin(unsigned long long, int*)` through the runtime, in blocks of 1,024 threads.
cudaError_t spin(Nanos length, cudaStream_t stream = nullptr, unsigned blocks = 1,
                 void* memory = nullptr);

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking);
cudaEvent_t recorded_event(cudaStream_t stream = nullptr);
char* device_memory(std::size_t bytes);
char* pinned_memory(std::size_t bytes);

CUpti_SubscriberHandle subscribe(CUpti_CallbackFunc callback,
                                 std::initializer_list<CUpti_CallbackDomain> domains);

struct Seen {
  CUpti_CallbackId id;
  CUpti_CallbackData data;
};

inline std::vector<Seen> seen;

/// A callback that adds to `seen`.
void note_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

/// Notes every runtime and driver call.
void watch_calls();

std::vector<CUpti_ActivityAPI> calls(CUpti_ActivityKind kind);

}  // namespace kernscope::sim
