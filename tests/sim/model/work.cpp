#include "model/work.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <utility>

#include "model/failure.hpp"
#include "model/hardware.hpp"
#include "model/host_work.hpp"

namespace kernscope::sim {
namespace {

// Moving more than this would make an asynchronous call look as if it had blocked.
constexpr std::size_t most_bytes_in_call = 64 << 10;

bool within(Extent extent, const int (&limits)[3]) {
  return extent.count() > 0 && std::cmp_less_equal(extent.x, limits[0]) &&
         std::cmp_less_equal(extent.y, limits[1]) && std::cmp_less_equal(extent.z, limits[2]);
}

Nanos duration_of(const Launch& launch, void** arguments) {
  if (launch.kernel->spins) return *static_cast<const Nanos*>(arguments[0]);
  if (hardware::launch_ns() == 0) return 0;
  return hardware::shortest_work_ns +
         launch.grid.count() * launch.block.count() / hardware::threads_per_ns;
}

void move_bytes(const Copy& copy) {
  for (std::size_t row = 0; row < copy.rows.height; ++row) {
    std::memmove(static_cast<char*>(copy.to) + row * copy.to_pitch,
                 static_cast<const char*>(copy.from) + row * copy.from_pitch, copy.rows.width);
  }
}

void move_bytes(const Fill& fill) {
  for (std::size_t row = 0; row < fill.rows.height; ++row) {
    char* start = static_cast<char*>(fill.to) + row * fill.pitch;
    if (fill.value_bytes == 1) {
      std::memset(start, static_cast<int>(fill.value), fill.rows.width);
    } else {
      std::fill_n(reinterpret_cast<std::uint32_t*>(start), fill.rows.width / 4, fill.value);
    }
  }
}

template <typename Transfer>
void transfer(const Transfer& work, Nanos start, bool in_call) {
  if (settings().hollow_copies && work.rows.bytes() > most_bytes_in_call) return;
  if (in_call || (work.rows.bytes() <= most_bytes_in_call && !host_work_pending(start))) {
    await_host_work(start);
    move_bytes(work);
  } else {
    defer(start, [work] { move_bytes(work); });
  }
}

// Whether the call returns only once all bytes have arrived.
bool waits_for_end(const Copy& copy) {
  if (copy.target.kind == MemoryKind::pageable) return true;
  if (copy.source.on_host() && copy.target.on_host()) return true;
  if (copy.async || copy.source.kind == MemoryKind::pageable) return false;
  return copy.source.kind != MemoryKind::device || copy.target.kind != MemoryKind::device;
}

bool waits_for_end(const Fill& fill) {
  return !fill.async && fill.target.kind != MemoryKind::device;
}

// Unlike the time of day, this leaves out what other threads did meanwhile.
Nanos thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

Launch make_launch(Kernel* kernel, Extent grid, Extent block, unsigned shared_bytes,
                   void** arguments) {
  Launch launch{kernel, grid, block, shared_bytes, 0, std::exchange(this_thread.next_kernel, {})};
  require(kernel, CUDA_ERROR_INVALID_HANDLE);
  require(within(grid, hardware::grid_limits) && within(block, hardware::block_limits) &&
          block.count() <= hardware::threads_per_block);
  require(arguments || (!kernel->spins && kernel->pointers.empty()));
  launch.duration = duration_of(launch, arguments);
  require(launch.duration >= 0);
  for (const int index : kernel->pointers) {
    const void* address = *static_cast<void**>(arguments[index]);
    if (locate(address).kind == MemoryKind::managed) launch.managed.push_back(address);
  }
  return launch;
}

Launch with_body_run(Launch launch, Nanos start) {
  const KernelBody body = std::exchange(launch.body, {});
  await_host_work(start);
  const Nanos first = thread_cpu_time(), before = thread_cpu_time();
  body.run(body.context);
  const Nanos clock_cost = before - first;
  const Nanos took = std::max<Nanos>(thread_cpu_time() - before - clock_cost, 0);
  if (!launch.kernel->spins) launch.duration += hardware::body_slowdown * took;
  return launch;
}

void perform(const Work& work, const Placement& placement) {
  if (const auto* launch = std::get_if<Launch>(&work)) {
    if (!launch->body.run) return;
    await_host_work(placement.start);
    launch->body.run(launch->body.context);
  } else if (const auto* copy = std::get_if<Copy>(&work)) {
    // The program may reuse pageable memory as soon as the call returns.
    transfer(*copy, placement.start, copy->pageable() || waits_for_end(*copy));
  } else if (const auto* fill = std::get_if<Fill>(&work)) {
    transfer(*fill, placement.start, waits_for_end(*fill));
  } else if (const auto* call = std::get_if<HostCall>(&work)) {
    defer(placement.start, call->run, placement.start);
  }
}

Nanos blocks_until(const Work& work, const Placement& placement) {
  if (const auto* copy = std::get_if<Copy>(&work)) {
    if (waits_for_end(*copy)) return placement.end;
    const bool staged = copy->pageable() && copy->rows.bytes() > hardware::staging_bytes;
    constexpr Nanos last_stage_ns = hardware::staging_bytes / hardware::pageable_rate;
    return staged ? placement.end - last_stage_ns : 0;
  }
  if (const auto* fill = std::get_if<Fill>(&work)) return waits_for_end(*fill) ? placement.end : 0;
  return std::holds_alternative<Launch>(work) && settings().launch_blocking ? placement.end : 0;
}

}  // namespace kernscope::sim
