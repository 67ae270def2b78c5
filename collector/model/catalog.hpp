// All of a recording but its events. It grows with the number of distinct names, threads and
// streams, and not with the length of the run.
#pragma once

#include <string>
#include <vector>

#include "model/event.hpp"

namespace kernscope::model {

struct Run {
  std::string source;   // "kernscope", "kineto", "nsys" or "nvprof".
  std::string command;  // Empty where unknown, as are the next two.
  std::string host;
  std::string ending;          // Such as "exit code 0" or "signal SIGKILL".
  Ns origin_unix_ns = 0;       // The Unix time of time 0; 0 if unknown, or if times are Unix times.
  Ns start = 0, end = 0;       // The whole run. The builder widens this to hold every event.
  std::int64_t dropped = 0;    // Records that were lost.
  bool simulated = false;      // Every output must then say so.
  bool finished = true;        // False while it is written, and if its collector was killed.
  std::int64_t collector = 0;  // While unfinished: the pids of the collector and of the program.
  std::int64_t program = 0;
  std::int64_t millicpus = 0;  // Thousandths of a CPU that the program may use; 0 if unknown.

  bool operator==(const Run&) const = default;
};

struct Process {
  std::int64_t pid = 0;
  std::string name;
  std::int32_t rank = unknown;
  std::string cupti;     // The version of CUPTI that recorded it, and how calls were traced.
  std::string api_mode;  // Both are empty for an import.

  // What recording adds to a thread for each call and each range, as calibrated; 0 if unknown.
  Ns call_cost = 0, range_cost = 0;

  bool operator==(const Process&) const = default;
};

/// Only threads that have a name are listed.
struct Thread {
  ProcessId process = 0;
  std::int64_t thread = 0;
  std::string name;

  bool operator==(const Thread&) const = default;
};

/// One physical GPU, whichever processes use it. Properties are 0 or empty where unknown.
struct Device {
  std::int32_t number = 0;  // What users see: unique, and the CUDA ordinal where that allows.
  std::string name;
  std::string uuid;
  std::int32_t multiprocessors = 0;
  std::int32_t compute_major = 0, compute_minor = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t memory_bandwidth = 0;  // Bytes a second.
  std::int32_t max_threads_per_multiprocessor = 0, max_blocks_per_multiprocessor = 0;
  std::int32_t registers_per_multiprocessor = 0, shared_bytes_per_multiprocessor = 0;

  bool operator==(const Device&) const = default;
};

/// The state of a GPU while the program used it, from samples.
struct Conditions {
  static constexpr std::int64_t by_power = 1, by_heat = 2, by_hardware = 4;

  std::string uuid;
  std::int64_t samples = 0;
  std::int64_t clock_mhz = 0, memory_clock_mhz = 0;  // Means while it was not idle; 0 if unknown.
  std::int64_t throttling = 0;                       // Those of the bits above that were ever set.
  std::int64_t other_processes = 0;                  // The most at one time.

  bool operator==(const Conditions&) const = default;
};

struct Context {
  ProcessId process = 0;
  std::int32_t context = 0;
  DeviceId device = unknown;
  std::int32_t default_stream = unknown;

  bool operator==(const Context&) const = default;
};

enum class StreamKind : std::int32_t {
  unspecified = 0,
  blocking = 1,
  non_blocking = 2,
  legacy = 3
};

/// What is known of a stream beyond its number. A stream that ran work need not be listed.
struct Stream {
  ProcessId process = 0;
  std::int32_t context = 0, stream = 0;
  StreamKind kind = StreamKind::unspecified;
  std::int32_t priority = 0;
  std::string name;

  bool operator==(const Stream&) const = default;
};

struct Window {
  Ns start = 0, end = 0;

  bool operator==(const Window&) const = default;
};

/// Something that the reader of a report must be told, in a sentence or two.
struct Notice {
  std::string id;  // Stable, such as "no-driver".
  std::string text;
  bool data_missing = false;  // The totals are then lower bounds.

  bool operator==(const Notice&) const = default;
};

/// What is known of a job besides its processes. model/ranks.hpp reads and writes these.
struct JobEntry {
  std::int32_t size = 0;        // 0 if unknown.
  std::int32_t rank = unknown;  // One that ran, but has no process here.

  bool operator==(const JobEntry&) const = default;
};

struct Catalog {
  Run run;
  std::vector<std::string> strings{""};  // Valid UTF-8, but any character may occur.
  std::vector<Site> sites{Site{}};
  std::vector<Label> labels;
  std::vector<Track> tracks;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Device> devices;
  std::vector<Conditions> conditions;
  std::vector<Context> contexts;
  std::vector<Stream> streams;
  std::vector<Window> windows;  // When capture was on, in order. Empty: throughout.
  std::vector<Notice> notices;
  std::vector<JobEntry> job;

  const Label& label(const Event& event) const { return labels[event.label]; }
  const Track& track(const Event& event) const { return tracks[event.track]; }

  /// The event's name as its source gave it, with the final number of a numbered one.
  std::string full_name(const Event& event) const;

  /// Whether nothing is known to be missing.
  bool complete() const;

  /// Adds the notice, or replaces the one with its id.
  void set_notice(Notice notice);
};

}  // namespace kernscope::model
