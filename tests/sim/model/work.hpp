// What can be put in a stream or a graph.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "model/clock.hpp"
#include "model/kernel.hpp"
#include "model/memory.hpp"
#include "model/thread.hpp"

namespace kernscope::sim {

struct Extent {
  unsigned x, y, z;

  std::int64_t count() const { return std::int64_t{x} * y * z; }
};

struct Launch {
  Kernel* kernel;
  Extent grid, block;
  unsigned shared_bytes;
  Nanos duration;
  KernelBody body;
  std::vector<const void*> managed;  // Its arguments that point into managed memory.
};

/// Bytes in rows that lie `pitch` apart.
struct Rows {
  std::size_t width, height = 1;

  std::size_t bytes() const { return width * height; }
  std::size_t span(std::size_t pitch) const { return height ? pitch * (height - 1) + width : 0; }
};

struct Copy {
  void* to;
  const void* from;
  Rows rows;
  bool async;
  std::size_t to_pitch = 0, from_pitch = 0;
  Place target, source;

  bool pageable() const {
    return source.kind == MemoryKind::pageable || target.kind == MemoryKind::pageable;
  }
};

struct Fill {
  void* to;
  std::uint32_t value;
  std::size_t value_bytes;
  Rows rows;
  bool async;
  std::size_t pitch = 0;
  Place target;
};

struct Prefetch {
  const void* address;
  int device;
};

struct HostCall {
  std::function<void()> run;
};

using Work = std::variant<Launch, Copy, Fill, Prefetch, HostCall>;

/// Where and when a piece of work runs.
struct Placement {
  std::uint32_t device, context, stream;
  std::uint32_t graph = 0, node = 0;
  Nanos start = 0, end = 0;
};

/// Checks the launch, reads its arguments and takes the thread's next kernel body.
Launch make_launch(Kernel* kernel, Extent grid, Extent block, unsigned shared_bytes,
                   void** arguments);

/// Runs the body after all work due by `start`. Its time lengthens the kernel's.
Launch with_body_run(Launch launch, Nanos start);

/// Has the work's effect on memory: now if it can, and otherwise on the helper thread.
void perform(const Work& work, const Placement& placement);

/// Until when the call that enqueued the work blocks the host; 0 if it does not.
Nanos blocks_until(const Work& work, const Placement& placement);

}  // namespace kernscope::sim
