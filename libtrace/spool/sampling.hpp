// What a thread shows of itself, so that the collector can sample its stack from outside.
// docs/host-code.md has the method.
#pragma once

#include "spool/layout.hpp"

namespace kernscope::spool {

/// A FIFO in the spool's folder, which takes Announcements.
inline constexpr char announcement_file[] = "threads";

struct Announcement {
  std::int32_t pid, thread;
  std::uint64_t mailbox;  // Its address.
  std::uint64_t key;
};

/// Code that follows a CUDA call by less than this, about 0.1 ms, only leads to the next call.
constexpr Tick settling_ticks(bool ticks_are_tsc) {
  return ticks_are_tsc ? 1 << 18 : 100'000;
}

/// Of the timer on a thread's user time, which fires no more often than the kernel ticks.
inline constexpr long timer_period_ns = 4'000'000;

inline constexpr Tick in_cuda_call = ~Tick{0};

struct Registers {
  std::uint64_t instruction, stack, frame;
};

/// In the thread's own memory. Only that thread writes to it.
struct Mailbox {
  /// The copy of the stack follows the mailbox.
  static constexpr std::size_t max_stack_bytes = 128 * 1024;

  std::uint64_t key;  // Tells it from whatever lies here after the thread's end, or an exec.
  Tick sample_from;   // When the thread will have settled in its own code, or `in_cuda_call`.

  std::int64_t used_ns;  // Its CPU time when the timer last fired.

  // The last moment at which the timer found it there.
  std::uint32_t version;  // Odd while these are written.
  std::uint32_t stack_bytes;
  Tick tick;
  Registers registers;

  std::uint64_t stack_start, stack_end;
  std::uint64_t pthread;
  std::uint64_t module_era;  // The address of a count that grows when a module is unloaded.

  // Addresses, and 0 without Python. The function tells which module is the interpreter.
  std::uint64_t python_thread, python_runtime, python_code_type, python_function;
  std::int32_t python_minor_version;
};

}  // namespace kernscope::spool
