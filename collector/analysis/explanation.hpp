// What the second reading of a recording adds to the Summary. docs/analysis.md defines the terms.
#pragma once

#include <array>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/batches.hpp"
#include "model/event.hpp"

namespace kernscope::analysis {

using model::Ns;

/// Time, shared out among the values of an enum.
template <typename Key, std::size_t size>
struct Shares {
  std::array<Ns, size> times{};

  Ns& operator[](Key key) { return times[static_cast<std::size_t>(key)]; }
  Ns operator[](Key key) const { return times[static_cast<std::size_t>(key)]; }
  Ns total() const { return std::accumulate(times.begin(), times.end(), Ns{0}); }
  void operator+=(const Shares& other) {
    for (std::size_t index = 0; index < size; ++index) times[index] += other.times[index];
  }
};

enum class Cause { host, sync, alloc, api, launch, queued, startup, profiler, unknown };
inline constexpr std::string_view cause_names[] = {
    "host", "sync", "alloc", "api", "launch", "queued", "startup", "profiler", "unknown"};
using Gaps = Shares<Cause, std::size(cause_names)>;

enum class Stage : std::uint8_t {
  sample,
  transfer,
  gather,
  aggregate,
  traverse,
  sort,
  dense,
  communication,
  optimizer,
  other
};
inline constexpr std::string_view stage_names[] = {
    "sample", "transfer", "gather",        "aggregate", "traverse",
    "sort",   "dense",    "communication", "optimizer", "other"};
using Stages = Shares<Stage, std::size(stage_names)>;

class IterationSeries;  // In iterations.hpp.

/// Idle time of one cause at one call. For `host` that is the launch which ended the gap.
struct GapSite {
  Cause cause = Cause::host;
  std::string call;       // Empty for `unknown`.
  std::string site;       // "train.py:41"; empty if unknown.
  std::int32_t part = 0;  // An index into Summary::parts.
  Ns idle = 0;
};

/// The parts follow each other, and make up the whole run.
struct RunPart {
  enum class Kind { before_cuda, set_up, loop, between_loops, gpu_work, tear_down };

  Kind kind = Kind::set_up;            // `gpu_work` stands in where there is no loop.
  std::int32_t loop = model::unknown;  // An index into Summary::loops.
  Ns start = 0, end = 0;
  Ns wall = 0;  // Less than their difference if capture was off for some of it.
  Ns kernel_time = 0, transfer_time = 0;
  std::int64_t copy_bytes = 0, pageable_bytes = 0;
  Gaps gaps;
};

/// The four times of a phase or a stopwatch, summed over its calls.
struct SpanTimes {
  std::int64_t calls = 0;
  std::int64_t launches = 0;  // Calls that started GPU work.
  std::int64_t unrecorded =
      0;  // Launches that could not be replayed, for want of a GPU record say.
  Ns host = 0, gpu = 0, inherited_wait = 0, synchronized = 0;
  Stages stages;  // They sum to `gpu`.

  /// If not, only `host` can be trusted. A few launches at the edge of a trace do no harm.
  bool is_known() const { return unrecorded * 20 <= launches; }

  Ns best_known() const { return is_known() ? synchronized : host; }

  void operator+=(const SpanTimes& other) {
    calls += other.calls, launches += other.launches, unrecorded += other.unrecorded;
    host += other.host, gpu += other.gpu;
    inherited_wait += other.inherited_wait, synchronized += other.synchronized;
    if (other.gpu > 0) stages += other.stages;
  }
};

/// The numbers that the program noted under one name, in a phase or outside any.
struct Note {
  std::string name;
  std::int64_t count = 0;
  double sum = 0, min = 0, max = 0, last = 0;
};

struct Phase {
  std::string name;
  std::int32_t parent = model::unknown;  // An index into the same list.
  std::int32_t depth = 0;
  SpanTimes times;
  Gaps gaps;                // Those of its children included, as in the times.
  std::vector<Note> notes;  // Its own, in order of appearance.
  std::shared_ptr<const IterationSeries> series;  // Null unless it repeats and has GPU work.
  Batches batches;                                // The time of each call.
  Ns first_start = 0;
};

/// For a note of `bytes` or `edges`: its sum over the phase's synchronized time.
std::optional<double> per_second(const Note& note, const Phase& phase);

struct Timer {
  enum class Verdict { sound, stopped_early, inherited_wait, includes_startup, unknown };

  std::string start, stop;  // "train.py:41", or what else is known of the two reads.
  bool by_events = false;   // CUDA events, and not a host clock.
  SpanTimes times;          // `host` is what the timer measured.
  Ns startup = 0;
  Verdict verdict = Verdict::sound;
  std::string kernel;                  // The short name of its longest kernel, if it has one.
  std::int32_t loop = model::unknown;  // The outermost loop that it runs in, or that it encloses.

  // What explains a wrong verdict.
  std::string waited_at;  // The call that sat out most of the inherited wait, and its line.
  std::int32_t work_device = model::unknown, synchronized_device = model::unknown;  // Numbers.

  std::string use;  // Tells apart those of one place: "from train.py:9", or "round relax".
};

/// Whether an error of this size, summed over all readings, makes a stopwatch wrong.
bool is_grave(Ns error, const SpanTimes& times);

/// "train.py:41-43", or "the timer round relax" where there are no source lines.
std::string place_of(const Timer& timer);

struct Finding {
  std::string id;
  std::string title;  // What to do, in a few words.
  std::string where;  // A source line, else a phase, an operator or a kernel. May be empty.
  std::string evidence, advice;
  Ns saving = 0;                      // 0 for those that save no time, or no known amount.
  std::vector<std::string> overlaps;  // The findings whose savings cannot be added to this one's.
};

inline constexpr std::string_view finding_ids[] = {
    "incomplete",     "unsynchronized-timer", "inherited-wait",     "startup-in-timing",
    "launch-bound",   "sync-in-loop",         "alloc-in-loop",      "pageable-copy",
    "transfer-bound", "host-bound",           "serialized-threads", "small-grid",
    "page-faults",    "degree-bucketing",     "device-imbalance",   "dominant-kernel",
    "out-of-memory"};

enum class PathPart { host, calls, kernels, transfers, latency };
inline constexpr std::string_view path_part_names[] = {"host", "calls", "kernels", "transfers",
                                                       "latency"};
using CriticalPath = Shares<PathPart, std::size(path_part_names)>;

/// What recording added to the run.
struct Distortion {
  std::optional<Ns> added;  // To the thread that it slowed most. Unknown for an import.
  bool matters = false;     // It is, or in an import may well be, a real share of the idle time.
};

}  // namespace kernscope::analysis
