// The spool: a private folder through which profiled processes hand records to the collector.
//
//   session      one Session, written by the collector
//   checkpoint   what another collector needs to take over, should this one be killed
//   p-XXXXXX     one for each process: a ProcessHeader, then chunks
//
// A thread appends records to a chunk of its own, and publishes the length after each. The
// collector frees a chunk once it is sealed and stored. Each side holds an flock on its file, by
// which the other knows that it lives. No lock or wait crosses between them.
#pragma once

#include <time.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "spool/api_mode.hpp"

namespace kernscope::spool {

/// Changes with any change to this file or to records.hpp.
inline constexpr std::uint64_t layout_id = 0x4b53'5350'4f4f'0005;

inline constexpr char session_variable[] = "KERNSCOPE_SESSION";  // The folder.
inline constexpr char root_variable[] = "KERNSCOPE_ROOT";  // Under bare LD_PRELOAD: the first pid.
inline constexpr char injection_variables[][24] = {"CUDA_INJECTION64_PATH",
                                                   "NVTX_INJECTION64_PATH"};
inline constexpr char library_name[] = "libkernscope_trace.so";
// Without this option AddressSanitizer refuses to run behind any preload.
inline constexpr char asan_behind_preload[] = "verify_asan_link_order=0";
inline constexpr char session_file[] = "session";
inline constexpr char process_prefix[] = "p-";

inline constexpr std::size_t chunk_bytes = 64 * 1024;
inline constexpr std::size_t max_chunks = 32 * 1024;
inline constexpr std::size_t chunks_per_segment = 16;  // A file grows by this much at a time.
inline constexpr std::size_t segment_bytes = chunks_per_segment * chunk_bytes;

struct Session {
  std::uint64_t layout;
  bool ticks_are_tsc;  // Else they are nanoseconds of CLOCK_MONOTONIC.
  ApiMode api_mode;
  bool managed_memory;
  bool timer_audit;
  bool sample_stacks;
  bool sample_by_timer;  // This kernel fires a user-time timer only in user code.
  std::int32_t reader;  // The collector's pid, if it is no ancestor and needs leave to read memory.
  std::int32_t sync_depth;           // Of the ranges whose edges get a device sync; 0 for none.
  std::uint64_t capture_range_hash;  // 0 if no range switches capture.
  char cupti_path[4096];             // If not empty, the only one to try.
  char cupti_folders[8192];          // Separated by colons.

  std::atomic<bool> closed;                     // The collector wants no more records.
  std::atomic<std::uint32_t> failed_processes;  // They could not create their file.

  // Under bare LD_PRELOAD the first process waits at its exit until it is released.
  std::atomic<bool> root_exited, root_released;
  std::atomic<bool> root_ends_unseen;  // After a seccomp filter, or an exec that drops libtrace.
  std::atomic<std::int32_t> root_exit_code;
  std::atomic<std::uint64_t> heartbeat;

  std::atomic<std::uint32_t> chunk_limit, chunks_in_files;  // Of all processes together.

  // For a collector that takes over, which is not the program's parent.
  std::atomic<std::int32_t> program;
  std::atomic<std::int32_t> program_exit_code;  // -1 until it exits.
  std::uint32_t failed_recoveries;
};

enum class ChunkState : std::uint8_t { free = 0, taken = 1 };

enum class GpuState : std::uint8_t {
  untouched,  // The process has not started CUDA.
  failed,     // It has, but CUPTI could not be used.
  recording,
  flushed,  // CUPTI has given up its last records.
};

/// How a process has left. A clean exit has the code 0, and has run the exit handlers.
enum class Departure : std::uint8_t { none, clean_exit, other_exit, exec };

/// As large as a chunk, but aligned only as every mapping is.
struct ProcessHeader {
  std::uint64_t layout;
  std::int32_t pid;
  std::int32_t rank;  // -1 if none.
  char name[64];

  std::atomic<GpuState> gpu_state;
  std::atomic<ApiMode> api_mode;
  std::atomic<bool> wants_full_mode;  // Set by the collector.
  std::atomic<bool> simulated;
  std::atomic<Departure> departure;
  std::atomic<std::uint32_t> cupti_version;
  std::atomic<std::uint64_t> dropped_by_spool, dropped_by_cupti;

  std::atomic<std::uint32_t> chunk_count;
  std::atomic<std::uint64_t> last_sequence;
  alignas(4096) std::atomic<ChunkState> chunk_states[max_chunks];
  std::byte unused[chunk_bytes - 4096 - max_chunks];
};

/// The writer whose records apply to the whole process. The collector reads them before any that
/// other threads wrote afterwards.
inline constexpr std::uint32_t control_writer = 0;

enum class Seal : std::uint32_t { open, full, writer_ended };

struct Chunk {
  std::uint64_t sequence;  // Counts the chunks that this process has taken, from 1.
  std::uint32_t writer;
  std::int32_t thread;
  std::atomic<std::uint32_t> used;
  std::atomic<Seal> seal;
  std::uint32_t saved;  // The collector's: so many bytes are safe in the recording.

  // The CUDA call that the thread is in: the tick of its start, or 0, and the slots of its texts.
  std::atomic<std::uint16_t> call_name, call_site;
  std::atomic<std::uint64_t> call_start;
  alignas(64) std::byte records[chunk_bytes - 64];
};

static_assert(sizeof(Chunk) == chunk_bytes && sizeof(ProcessHeader) == chunk_bytes);

using Tick = std::uint64_t;

inline std::int64_t clock_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

inline Tick read_tick([[maybe_unused]] bool ticks_are_tsc) {
#if defined(__x86_64__)
  if (ticks_are_tsc) return __builtin_ia32_rdtsc();
#endif
  return clock_ns(CLOCK_MONOTONIC);
}

struct ClockPair {
  Tick tick;
  std::int64_t ns;
};

/// A tick and another clock's reading at the same moment: the closest of a few tries, since any
/// one may be interrupted.
template <typename ReadClock>
ClockPair read_clock_pair(bool ticks_are_tsc, ReadClock read_clock) {
  ClockPair best{};
  Tick shortest = ~Tick{0};
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Tick before = read_tick(ticks_are_tsc);
    const std::int64_t ns = read_clock();
    const Tick span = read_tick(ticks_are_tsc) - before;
    if (span < shortest) {
      shortest = span;
      best = {before + span / 2, ns};
    }
  }
  return best;
}

}  // namespace kernscope::spool
