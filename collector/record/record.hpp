// Runs a program under libtrace, and turns what it spools into a recording.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "spool/api_mode.hpp"
#include "support/error.hpp"
#include "support/output_file.hpp"

namespace kernscope::record {

/// What a PyTorch program is given ranges for.
enum class Annotate { no, phases, operators };

struct Options {
  /// May hold %p, %h, %q{VAR} and %%. If empty, the file is named after the program, with a number
  /// if that name is taken.
  std::string output;
  Overwrite overwrite = Overwrite::no;

  // Capture is on while all of the conditions that are set hold.
  bool profile_from_start = true;  // If false: between cudaProfilerStart and cudaProfilerStop.
  std::string capture_range;       // While an NVTX range of this name is open.
  int capture_signal = 0;          // Off at first; this signal to kernscope turns it on and off.
  double delay_seconds = 0;        // After this time.
  double duration_seconds = 0;     // Until this long after capture first came on.
  std::int64_t max_bytes = 0;      // Until the file has this size.

  bool keeps_standard_output = false;  // The caller may write there afterwards.

  spool::ApiMode api_mode = spool::ApiMode::lean;
  bool managed_memory = false;  // Record migrations and page faults.
  bool timer_audit = true;      // Record the program's own clock reads.
  bool host_sampling = true;    // Sample the stacks of the threads that use CUDA.
  int sync_depth = 0;           // Sync the device at the edges of the ranges at this depth, from 1.
  std::string cupti;            // The libcupti to load; found by itself if empty.
  Annotate annotate = Annotate::no;
};

struct Outcome {
  std::string path;     // The recording; empty if it could not be written at all.
  std::string failure;  // Why recording stopped early, if it did. The program ran on regardless.
  int exit_code = 0;
  int signal = 0;  // That killed the program, if one did.
};

/// The program could not be started. The code is a shell's: 127 if not found, else 126.
struct StartError : Error {
  StartError(const std::string& text, int code) : Error(text), exit_code(code) {}
  int exit_code;
};

/// Receives one line for the user while the program runs.
using Say = std::function<void(const std::string&)>;

/// `%p` is `pid`, `%h` the host name, `%q{VAR}` an environment variable and `%%` a percent sign.
std::string expand_file_pattern(const std::string& pattern, std::int64_t pid);

/// Returns once the program has ended and the file is finished. It throws only before the program
/// has started. The program takes over this process's standard input and output; `%p` is the pid of
/// this process.
Outcome run(const std::vector<std::string>& command, const Options& options, const Say& say);

/// Ends this process as the program ended: with its exit code, or by its signal.
[[noreturn]] void exit_like(const Outcome& outcome);

/// The collector for a program under bare LD_PRELOAD, which libtrace starts as
/// `kernscope collect PID`. Returns the exit code.
int collect_preloaded(std::int64_t pid, const Options& options);

/// The collector for `%%kernscope`, which the Python package starts as `kernscope collect-cells
/// PID`.
int collect_cells(std::int64_t pid, Options options);

struct Check {
  enum class Verdict { fine, warning, failure };

  std::string subject;  // Such as "driver" or "CUPTI".
  Verdict verdict = Verdict::fine;
  std::string finding;
  std::string cure;  // Empty if all is fine.
};

/// Whether this machine can record. It runs a small CUDA program of its own under libtrace.
std::vector<Check> diagnose(const Options& options);

/// That program, which `diagnose` starts as `kernscope probe`. Returns the exit code.
int probe_gpu();

}  // namespace kernscope::record
