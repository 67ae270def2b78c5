// The state of the simulated devices. No thread plays the device: each piece of work is given its
// start and end when it is enqueued, so a stream is little more than the time at which it drains.
#pragma once

#include <cuda.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "model/hardware.hpp"
#include "model/timeline.hpp"

namespace kernscope::sim {

struct Capture;

/// A point in a capture: the nodes that whatever comes next depends on.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<std::size_t> nodes;
};

struct Device {
  int ordinal;
  CUuuid uuid;
  CUcontext primary;
  int primary_holds = 0;
  Timeline warp_slots{hardware::multiprocessors * hardware::warps_per_multiprocessor};
  Timeline upload_engine{1}, download_engine{1}, local_engine{1};
};

}  // namespace kernscope::sim

struct CUstream_st {
  CUcontext context;
  std::uint32_t id;
  unsigned flags = 0;
  int priority = 0;
  kernscope::sim::Nanos drained = 0;
  std::deque<kernscope::sim::Nanos> queue;  // When each entry ends.
  kernscope::sim::CapturePoint point;

  bool blocking() const { return (flags & CU_STREAM_NON_BLOCKING) == 0; }
};

struct CUevent_st {
  CUcontext context;
  std::uint32_t id;
  bool timed;
  kernscope::sim::Nanos time = 0;  // 0 until it is recorded.
  std::uint64_t recording = 0;     // Tells its recordings apart.
  kernscope::sim::CapturePoint point;
};

/// Never freed, so that a thread's stale handle gives an error.
struct CUctx_st {
  kernscope::sim::Device* device;
  std::atomic<std::uint32_t> id = 0;  // 0 while it is not alive.
  CUstream_st legacy{};
  std::uint32_t next_stream_id = 0;
  kernscope::sim::Nanos drained = 0, blocking_streams_drained = 0;
};

namespace kernscope::sim {

using Context = CUctx_st;
using Stream = CUstream_st;
using Event = CUevent_st;

struct Gpu {
  std::atomic<Spin> spin = Spin::keeps_core;  // Of a wait for the GPU.
  std::mutex mutex;  // Guards everything here. Waits and subscriber callbacks are outside it.
  std::deque<Device> devices;
  std::deque<Context> contexts;
  std::unordered_map<CUstream, std::unique_ptr<Stream>> streams;
  std::unordered_map<CUevent, std::unique_ptr<Event>> events;
  std::vector<std::shared_ptr<Capture>> captures;
  std::uint32_t contexts_started = 0, events_made = 0, graphs_made = 0;
  std::uint64_t event_recordings = 0;
};

Gpu& gpu();

using GpuLock = std::unique_lock<std::mutex>;

inline GpuLock lock_gpu() {
  return GpuLock(gpu().mutex);
}

/// Makes the devices that the settings and CUDA_VISIBLE_DEVICES leave visible.
void discover_devices();

Device& find_device(int ordinal);
Context& live_context(CUcontext handle);
Context& current_context();

void start_context(Context& context);
void destroy_context(Context& context);

Stream& create_stream(Context& context, unsigned flags, int priority);

/// Understands the handles of the default streams, and makes the thread's own on first use, for
/// which it lets go of the lock for a moment.
Stream& find_stream(CUstream handle, GpuLock& lock, CUcontext context, bool per_thread);
Stream& find_stream(CUstream handle, GpuLock& lock);

Event& find_event(CUevent handle, const GpuLock& lock);

}  // namespace kernscope::sim
