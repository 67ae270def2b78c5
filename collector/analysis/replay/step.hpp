// The dependency graph, one step at a time. A replay keeps a time in each of a set of registers:
// when a thread is free, when a stream is drained, and so on. A step says which registers it must
// follow, and by how much. The lags are taken from the recording, such that an unchanged replay
// gives back every recorded time exactly.
#pragma once

#include <vector>

#include "analysis/replay/call_classes.hpp"
#include "analysis/replay/linker.hpp"
#include "analysis/replay/survey.hpp"

namespace kernscope::analysis {

/// By this much the GPU's clock may put work after the end of the wait for it.
inline constexpr Ns clock_tolerance = 20'000;

/// A shorter stretch of the program's own code is part of the cost of launching.
inline constexpr Ns long_host_stretch = 1'000'000;

using Register = std::uint32_t;

/// Nothing follows `nowhere`, and `origin` holds the start of the run.
inline constexpr Register nowhere = 0, origin = 1;

struct Edge {
  Register from = nowhere;
  Ns lag = 0;
};

/// An operation starts at the latest of the four.
struct Work {
  Operation* operation = nullptr;
  Ns duration = 0;
  bool is_kernel = false;

  std::optional<Ns> after_issue;  // None without a launch.
  Edge in_stream;                 // The stream's earlier work, and the events that it awaits.
  Edge after_legacy;              // The legacy default stream holds up blocking streams.
  Edge for_resources;             // Other work that filled the multiprocessors or the copy engine.

  Register engine = nowhere;          // Free for an edit that takes a copy out of its stream.
  Register own = nowhere;             // Gets its end.
  std::array<Register, 4> extends{};  // Get it if it is later: stream, context, device, thread.
};

/// Recording an event copies a stream's time, and waiting for one extends it.
struct Join {
  std::array<Register, 2> from{}, to{};
  bool records = false;
};

/// All of a step but its work.
struct BareStep {
  model::Event call;  // Empty for an operation that has no launch.
  CallClass call_class = CallClass::other;
  ThreadId thread = model::unknown;
  model::DeviceId device = model::unknown;  // That it launches on or waits for.

  bool is_poll = false;       // A query that found work unfinished. A replay skips it.
  bool blocks = false;        // It does not return before certain GPU work is done.
  bool lacks_record = false;  // It launched a kernel of which nothing is known.
  bool drains = false;        // Its device had nothing left to do when it returned.
  bool adds_memory = false;   // An allocation that makes more than were ever alive at once.
  Ns one_time = 0;            // How much of the call is set-up or the profiler's,
  Ns one_time_host = 0;       // and how much of the host time before it.

  // For the others to fill in.
  std::int32_t loop = model::unknown, phase = model::unknown, framework_op = model::unknown;

  // The call starts `arrival.lag` after its thread's last, or after another thread handed over.
  Edge arrival;
  Ns pause = 0;         // Since its own thread's last call.
  Ns arrival_from = 0;  // When that was in the recording.
  Register thread_free = nowhere, workers_free = nowhere, thread_work = nowhere;

  Ns own = 0;  // The call's cost when it waits for nothing. Its work is issued after this.
  Edge wait;
  std::optional<Ns> after_own_work;  // For a blocking copy.
  Join join;

  Ns host() const { return arrival.lag; }

  void stop_waiting() {
    wait = {};
    after_own_work.reset();
  }
};

struct Step : BareStep {
  std::vector<Work> work;
};

}  // namespace kernscope::analysis
