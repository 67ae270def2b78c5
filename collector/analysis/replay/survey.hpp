// What the second reading of a recording must know in advance, gathered during the first.
#pragma once

#include <map>
#include <set>

#include "analysis/analysis.hpp"
#include "analysis/replay/one_time_work.hpp"
#include "analysis/time/read_plan.hpp"

namespace kernscope::analysis {

using ThreadId = std::int32_t;

/// Whether a lane holds what one of the program's threads did.
constexpr bool is_program_lane(model::Lane lane) {
  return lane == model::Lane::calls || lane == model::Lane::ranges ||
         lane == model::Lane::framework || lane == model::Lane::clocks;
}

struct HostThread {
  model::ProcessId process = 0;
  std::int64_t id = 0;

  /// A worker calls CUDA only while its owner does not, as autograd's backward thread does.
  ThreadId owner = model::unknown;

  /// For a thread that launches little, such as a prefetcher or a watchdog: the one that launches
  /// most. Its long pauses are taken for waiting on that one, or no change would end the run
  /// sooner.
  ThreadId pacer = model::unknown;

  bool launches_are_missing = false;  // Most of its process's GPU work has no call.
  bool overlaps_others = false;       // One of its calls runs alongside another thread's,
  bool overlaps_fellows = false;      // or alongside that of another worker of its owner.
};

struct Survey {
  RangeNames range_names;
  std::vector<Stage> stages;  // By label.
  IterationFile iteration_file;
  KernelRows kernel_rows;
  std::vector<HostThread> threads;
  std::vector<ThreadId> thread_of_track;
  OneTimeWork one_time_work;
  ReadPlan read_plan;

  /// For each event that starts an elapsed time that the program asks for, those that end one.
  std::map<std::pair<model::ProcessId, std::int64_t>, std::set<std::int64_t>> timed_events;

  Observer* observer = nullptr;
};

std::unique_ptr<Analysis> surveyor(const model::Recording& recording, Survey& survey);

}  // namespace kernscope::analysis
