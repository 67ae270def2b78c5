// The records in a chunk. Each starts with a Head, and its size is a multiple of 8.
#pragma once

#include "spool/layout.hpp"

namespace kernscope::spool {

enum class Type : std::uint8_t {
  // From any thread.
  text = 1,
  push,
  pop,
  mark,
  range_start,
  range_end,
  call,
  kernel,
  transfer,
  overhead,
  paging,
  clock_read,
  cost,
  // From the control writer.
  cupti_clock,
  capture_switch,
  device,
  context,
  stream,
  stream_name,
  thread_name,
  problem,
  // From any thread: see memory_record.hpp.
  memory,
  // From any thread: see brief_form.
  brief_push,
  brief_pop,
};

constexpr bool is_brief(Type type) {
  return type == Type::brief_push || type == Type::brief_pop;
}

constexpr bool is_from_nvtx(Type type) {
  return (type >= Type::push && type <= Type::range_end) || is_brief(type);
}

// A record names a text by one of its writer's slots, which a Text record has filled before.
// Slots are reused, so neither side's memory grows with the number of names.
using Slot = std::uint16_t;
inline constexpr std::size_t name_slots = 1024;
inline constexpr std::size_t max_domains =
    256;  // Domain N has slot name_slots + N; 0 is the default.
inline constexpr std::size_t first_site_slot = name_slots + max_domains;  // See site_text.hpp.
inline constexpr std::size_t site_slots = 2048;
inline constexpr Slot no_site = 0;
inline constexpr std::size_t slot_count = first_site_slot + site_slots;
inline constexpr std::size_t max_text_bytes = 1024 * 1024;  // The rest of a longer one is cut off.

struct Head {
  Type type;
  std::uint8_t flags;
  std::uint16_t words;  // The record's size, in units of 8 bytes.
  Slot name;
  std::uint8_t domain;
  std::uint8_t depth;  // Of a push or pop, modulo 256: realigns the stack after lost records.
};

inline constexpr Tick max_brief_ticks = (1 << 24) - 1;

/// A push or pop that is nothing but a Head. In place of flags and size it has the ticks since its
/// writer's last one.
constexpr Head brief_form(Head head, Tick ticks) {
  head.type = head.type == Type::push ? Type::brief_push : Type::brief_pop;
  head.flags = static_cast<std::uint8_t>(ticks);
  head.words = static_cast<std::uint16_t>(ticks >> 8);
  return head;
}

constexpr Tick ticks_of_brief(const Head& head) {
  return Tick{head.words} << 8 | head.flags;
}

constexpr std::size_t size_of(const Head& head) {
  return is_brief(head.type) ? sizeof head : head.words * std::size_t{8};
}

/// `bytes` of text follow. A long text comes in several pieces.
struct Text {
  static constexpr std::uint8_t continued = 1;
  Head head;
  std::uint64_t bytes;
};

/// A push, a pop or a mark. Without a payload the record ends before that field.
struct Stamp {
  static constexpr std::uint8_t integer_payload = 1, real_payload = 2;
  Head head;
  Tick tick;
  std::int64_t payload;

  std::size_t size() const { return head.flags != 0 ? sizeof(Stamp) : offsetof(Stamp, payload); }
};

/// The start or the end of a range, which may be on different threads.
struct RangeEdge {
  Stamp stamp;
  std::uint64_t id;
};

struct Call {
  // A call from an activity record has CUPTI's times, not ticks, and no arguments.
  static constexpr std::uint8_t driver = 1, from_record = 2, captured = 4;
  static constexpr std::uint8_t own = 8;  // libtrace made it, and not the program.
  Head head;
  std::uint64_t start, end;
  std::uint32_t correlation;
  std::int32_t result;
  std::int32_t context, stream;  // -1 if none.
  std::int64_t value, extra;     // As in model::Event; from a record, `extra` is the thread.
  Slot site;
  std::uint16_t kernel;  // 1 + the slot of the symbol that a launch names; 0 if unknown.
  std::uint16_t unused[2];
};

/// The name is the site's slot, and the flags are the Clock.
struct ClockRead {
  Head head;
  Tick tick;
};

/// A sample of the time that libtrace took from the thread. The flags are the Part.
struct Cost {
  enum class Part : std::uint8_t { call_start, call_end, push, pop };
  static constexpr std::size_t parts = 4;
  Head head;
  Tick start, end;
};

/// What kernels and transfers share. Times are CUPTI's; the device is this process's ordinal.
struct Operation {
  Head head;
  std::uint64_t start, end, graph_node;
  std::uint32_t correlation;
  std::int32_t device, context, stream;
};

struct Kernel {
  Operation operation;
  std::int32_t grid[3], block[3];
  std::int32_t registers, static_shared, dynamic_shared, unused;
};

/// A copy or a memset. Kinds are CUPTI's numbers.
struct Transfer {
  static constexpr std::uint8_t memset = 1;
  Operation operation;
  std::uint64_t bytes;
  std::uint32_t runtime_correlation;
  std::int32_t source_device, target_device;  // -1 unless it is a peer copy.
  std::uint8_t copy_kind, source_kind, target_kind, unused;
};

struct Overhead {
  static constexpr std::uint8_t own = 1;  // libtrace's: named, and timed in ticks.
  Head head;
  std::uint64_t start, end;
  std::uint32_t kind, correlation;
  std::int64_t thread;  // -1 if none.
};

struct Paging {
  enum class What : std::int32_t { to_device, to_host, between_devices, gpu_faults, cpu_fault };
  Head head;
  std::uint64_t start, end, amount;
  What what;
  std::int32_t device;  // -1 if none.
};

struct CuptiClock {
  Head head;
  ClockPair pair;
};

/// cudaProfilerStart or Stop, or an edge of the capture range.
struct CaptureSwitch {
  static constexpr std::uint8_t on = 1, by_range = 2;
  Head head;
  Tick tick;
};

struct Device {
  Head head;
  char uuid[16];
  std::int64_t memory_bytes, memory_bandwidth;
  std::int32_t ordinal, multiprocessors, compute_major, compute_minor;
  std::int32_t max_threads, max_blocks, registers, shared_bytes;  // For each multiprocessor.
};

struct Context {
  Head head;
  std::int32_t context, device, default_stream, unused;
};

/// Also gives a stream its name.
struct Stream {
  Head head;
  std::int32_t context, stream, kind, priority;
};

struct ThreadName {
  Head head;
  std::int64_t thread;
};

/// The name is a sentence for the user.
struct Problem {
  enum class What : std::uint64_t { no_cupti, other_profiler, cupti_stopped, no_managed_memory };
  Head head;
  What what;
};

}  // namespace kernscope::spool
