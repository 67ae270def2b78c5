// Everything that has a time is an Event. What events share is kept once, as a Label and a Track.
// The numbers of these enums are part of the file format: add to them, never renumber.
#pragma once

#include <cstdint>

namespace kernscope::model {

using Ns = std::int64_t;

// Indexes into the vectors of a Catalog. String 0 is empty, and site 0 is unknown.
using StringId = std::uint32_t;
using LabelId = std::uint32_t;
using SiteId = std::uint32_t;
using TrackId = std::uint32_t;
using ProcessId = std::int32_t;
using DeviceId = std::int32_t;

inline constexpr std::int32_t unknown = -1;

// kind          track       value                        extra
// kernel        stream      grid x                       graph node, else 0
// copy, memset  stream      bytes                        graph node, else 0
// call          calls       bytes; or the event that     the address allocated or freed; for
//                           it records, asks or awaits   elapsed time, the second event
// range, mark   ranges      payload, if flagged          the name's final number, if flagged
// framework_op  framework   -                            as for a range
// python_frame  framework   -                            -
// overhead      overhead    -                            -
// call_detail   details     the event concerned          correlation of that event's record call
// paging        paging      bytes migrated, or faults    -
// clock_read    clocks      -                            -
// sample        samples     its innermost frame, a site  -
enum class Kind : std::int32_t {
  kernel = 1,
  copy = 2,
  memset = 3,
  call = 4,
  range = 5,
  mark = 6,
  framework_op = 7,  // A framework's operator, such as aten::add.
  python_frame = 8,
  overhead = 9,      // Work of the driver or the profiler: JIT, module loading, a full queue.
  call_detail = 10,  // The stream or event of the call with this correlation, where a source
                     // reports them apart from the call.
  paging = 11,       // Managed-memory activity that the source does not count among its copies.
  clock_read = 12,   // By the user's code. The name is the clock's, and it has no length.
  sample = 13,       // A stretch that a thread spent in one stack. The name is what it was doing.
  memory = 14,       // A change in the memory that is held.
};

constexpr bool runs_on_gpu(Kind kind) {
  return kind == Kind::kernel || kind == Kind::copy || kind == Kind::memset;
}

enum class Direction : std::int32_t {
  unspecified = 0,
  host_to_device = 1,
  device_to_host = 2,
  device_to_device = 3,
  host_to_host = 4,
  peer_to_peer = 5,
  migration_to_device = 6,
  migration_to_host = 7,
  migration_between_devices = 8,
};

enum class Memory : std::int32_t {
  unspecified = 0,
  pageable = 1,
  pinned = 2,
  device = 3,
  array = 4,
  managed = 5,
};

namespace flag {
inline constexpr std::int32_t numbered = 1;         // The full name ends in Event::extra.
inline constexpr std::int32_t integer_payload = 2;  // Event::value is the payload,
inline constexpr std::int32_t real_payload = 4;     // or the bits of a double.
inline constexpr std::int32_t start_end = 8;        // A range that need not nest.
inline constexpr std::int32_t unfinished = 16;      // Still open when the recording ended.
inline constexpr std::int32_t captured = 32;        // A call that only added to a CUDA graph.
}  // namespace flag

/// A place in the user's own code, or any frame of a sampled stack.
struct Site {
  StringId file = 0;      // The source file; without line tables, the module and an offset.
  std::int32_t line = 0;  // 0 if unknown.
  StringId function = 0;
  SiteId caller = 0;  // Of a frame; or of a clock read, as timers are often wrapped.
  // Tells apart reads on one line, such as a macro's or timeit's. Of a frame: -1 unless the user's.
  std::int32_t ordinal = 0;

  bool operator==(const Site&) const = default;
};

/// What an event is. Fields that do not apply to its kind keep their defaults.
struct Label {
  Kind kind = Kind::kernel;
  StringId name = 0;  // Kernels: demangled. Calls: no version suffix. Copies: see Builder.
  std::int32_t flags = 0;

  // Kernels; 0 where the source does not say. Grid x is in the event, as it follows the data.
  std::int32_t grid_y = 0, grid_z = 0;
  std::int32_t block_x = 0, block_y = 0, block_z = 0;
  std::int32_t registers = 0, static_shared = 0, dynamic_shared = 0;

  // Copies and paging; a memset has a target alone. The devices are those of a peer copy.
  Direction direction = Direction::unspecified;
  Memory source = Memory::unspecified, target = Memory::unspecified;
  DeviceId source_device = unknown, target_device = unknown;

  // Calls and their details. Context and stream are numbered as in Track.
  std::int32_t result = 0, context = unknown, stream = unknown;

  StringId domain = 0;  // Ranges and marks: the NVTX domain.
  SiteId site = 0;      // Calls and clock reads; a sample's innermost frame of the user's.

  bool operator==(const Label&) const = default;
};

enum class Lane : std::int32_t {
  stream = 1,  // Has a device, a context and a stream.
  calls = 2,   // This and the next three have a thread.
  ranges = 3,
  framework = 4,
  overhead = 5,
  details = 6,  // One for each process.
  paging = 7,   // Has a device, if the source names one.
  clocks = 8,   // Has a thread.
  samples = 9,  // Has a thread.
  memory = 10,
};

constexpr Lane lane_of(Kind kind) {
  switch (kind) {
    case Kind::call: return Lane::calls;
    case Kind::range:
    case Kind::mark: return Lane::ranges;
    case Kind::framework_op:
    case Kind::python_frame: return Lane::framework;
    case Kind::overhead: return Lane::overhead;
    case Kind::call_detail: return Lane::details;
    case Kind::paging: return Lane::paging;
    case Kind::clock_read: return Lane::clocks;
    case Kind::sample: return Lane::samples;
    case Kind::memory: return Lane::memory;
    default: return Lane::stream;
  }
}

/// Where an event happened.
struct Track {
  Lane lane = Lane::stream;
  ProcessId process = 0;
  std::int64_t thread = unknown;
  DeviceId device = unknown;
  std::int32_t context = unknown, stream = unknown;

  bool operator==(const Track&) const = default;
};

struct Event {
  Ns start = 0, end = 0;
  std::int64_t correlation = 0;  // Ties an operation to its launch, within a process. 0: none.
  std::int64_t value = 0, extra = 0;
  LabelId label = 0;
  TrackId track = 0;

  Ns duration() const { return end - start; }
  bool operator==(const Event&) const = default;
};

/// Time order, in which an event comes before those that it encloses.
constexpr bool earlier(const Event& a, const Event& b) {
  return a.start != b.start ? a.start < b.start : a.end > b.end;
}

}  // namespace kernscope::model
