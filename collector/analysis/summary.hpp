// What the analyses find in a recording. Every format of the report is made from this one result.
#pragma once

#include <string>
#include <vector>

#include "analysis/explanation.hpp"
#include "analysis/stages/stage_table.hpp"
#include "analysis/timing.hpp"
#include "model/recording.hpp"

namespace kernscope::analysis {

struct HostCode;
struct KernelShapes;
struct MemoryUse;

struct Totals {
  std::int64_t kernels = 0, copies = 0, copy_bytes = 0, memsets = 0, calls = 0;
  std::int64_t ranges = 0;  // Finished ones.
  Ns kernel_time = 0;       // Overlap counts twice.
  Ns gpu_busy = 0, gpu_idle = 0;
  Ns gpu_span = 0;  // Captured, from the first operation on any GPU to the end of the last.
  Ns wall = 0;
  Ns captured = 0;           // The part of the wall time for which capture was on.
  Ns before_first_call = 0;  // Meaningful if there are calls.
};

/// A device that ran something.
struct DeviceUse {
  model::Device device;  // Its number is model::unknown if the source does not say where work ran.
  std::int64_t operations = 0;
  Ns busy = 0;  // The union of its operations.
  Ns idle = 0;  // The rest of the captured time from its first operation to its last.
  Gaps gaps;    // The same, by cause.

  std::int32_t rank = model::unknown;  // If all its work comes from one.
  Ns start = 0, end = 0;               // Of its work.

  // Unions too. Compute is every kernel that does not communicate.
  Ns compute = 0, transfer = 0, communication = 0;
  Ns hidden_transfer = 0, hidden_communication = 0;  // The parts that overlap compute.
};

struct KernelTimes {
  std::string name, short_name;
  Timing timing;
  Ns median = 0;  // Of an even number: the mean of the middle two, rounded down.

  std::int64_t launches = 0;  // Those whose call is known; the next two are summed over them.
  Ns launch_time = 0;         // Spent in the calls.
  Ns queue_delay = 0;         // From the end of the call to the start of the kernel.
  std::string site;           // Where it is mostly launched; empty if unknown.
  Stage stage = Stage::other;
  Batches batches;  // The duration of each.
};

struct StageTimes {
  std::string name;
  Timing timing;
  std::string longest;  // The short name of the kernel or copy with the most time in it.
};

struct CallTimes {
  std::string name;
  Timing timing;
};

struct RangeTimes {
  std::string name, domain;
  bool unfinished = false;  // Still open when the recording ended, so the times are lower bounds.
  Timing timing;
};

/// Copies, memsets or paging events of one direction, between the same kinds of memory.
struct Transfers {
  std::string name;
  model::Direction direction = model::Direction::unspecified;
  model::Memory source = model::Memory::unspecified, target = model::Memory::unspecified;
  Timing timing;
  std::int64_t bytes = 0;  // 0 if the source gives no sizes.
  std::int64_t faults = 0;
  Batches batches;  // The duration of each.
};

/// A sequence of GPU operations that repeats, give or take a little.
struct Loop {
  model::ProcessId process = 0;
  std::int32_t parent = model::unknown;  // The loop that holds it, as an index into Summary::loops.
  std::int64_t runs = 1;                 // A nested loop runs in many of its parent's iterations.
  std::int64_t iterations = 0;           // Over all runs, as is the next.
  Ns total = 0;                          // On the GPU's clock, from first start to last end.
  Ns typical_iteration = 0;              // The median.
  std::vector<std::string>
      operations;                    // A typical iteration's, by full name; the first 64 at most.
  std::vector<std::string> kernels;  // Each once, by full name, in order of appearance.
  bool grids_vary = false;           // A kernel's grid changes from one iteration to the next.

  // From the first operation of its first run to the last of its last.
  Ns start = 0, end = 0;
  std::int64_t first_correlation = 0, last_correlation = 0;

  // Among its first 8,192 iterations: how many differ in their grids, and after how many the grids
  // repeat, or 0 if they do not.
  std::int64_t distinct_grids = 1, grid_cycle = 1;
  std::shared_ptr<const IterationSeries> series;

  Batches periods;  // From the start of each iteration to that of the next.
};

/// Rows are ordered by total time, longest first, and devices by number.
struct Summary {
  bool simulated = false;
  bool complete = true;
  std::int64_t dropped = 0;
  std::vector<model::Notice> notices;  // Those about missing data first. One for each such cause.

  Totals totals;
  std::vector<DeviceUse> devices;
  std::vector<KernelTimes> kernels;
  std::vector<Transfers> copies, memsets, paging;
  std::vector<StageTimes> stages;  // Those that had work.
  std::vector<CallTimes> calls;
  std::vector<RangeTimes> ranges;
  std::vector<Loop> loops;  // By start; a loop comes before those that it holds.

  std::vector<RunPart> parts;                               // Empty if no GPU worked.
  Gaps gaps;                                                // They sum to Totals::gpu_idle.
  std::array<Batches, std::size(cause_names)> gap_batches;  // The gap before each operation.
  std::vector<GapSite> gap_sites;
  std::vector<Phase> phases;      // A tree: each is followed by its children.
  std::vector<Phase> operators;   // A flat list, by name.
  std::vector<Timer> timers;      // In the order of their first readings.
  std::vector<Finding> findings;  // Missing data and wrong timers first, then by saving.
  std::vector<Note> notes;        // Made outside any range. The run's value is the last.
  CriticalPath critical_path;     // It sums to the wall time.
  Distortion distortion;

  // Each may be null.
  std::shared_ptr<const HostCode> host_code;
  std::shared_ptr<const MemoryUse> memory;
  std::shared_ptr<const KernelShapes> kernel_shapes;
};

/// How far the greatest compute time exceeds the mean: 0.5 is 50%. Nothing for a single device.
std::optional<double> imbalance(const std::vector<DeviceUse>& devices);

class Observer;  // In observer.hpp.

struct Settings {
  StageTable stages;
  bool keeps_iterations = false;  // Each one, in a temporary file, and not only their sums.
  Observer* observer = nullptr;
};

/// Reads the recording twice.
Summary summarize(const model::Recording& recording, const Progress& progress = no_progress,
                  const Settings& settings = {});

/// Summary::complete alone, from one reading.
bool is_complete(const model::Recording& recording);

}  // namespace kernscope::analysis
