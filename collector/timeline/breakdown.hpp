// The tables and charts of a stretch of time. An event or an iteration belongs to the window in
// which it starts, whole; a window holds its start and not its end.
#pragma once

#include <functional>
#include <set>

#include "analysis/iterations.hpp"
#include "analysis/summary.hpp"

namespace kernscope::timeline {

inline constexpr model::Window all_time{INT64_MIN, INT64_MAX};

/// A summary that has kernels, copies, memsets, paging and stages, and no more. Kernels keep the
/// short names, stages and source lines that they have in that of the whole run.
analysis::Summary operations_in(const model::Recording& recording, const analysis::Summary& whole,
                                model::Window window, const Progress& progress = no_progress);

/// A summary that has calls, and no more.
analysis::Summary calls_in(const model::Recording& recording, model::Window window,
                           const Progress& progress = no_progress);

/// The events that make up one row of those tables.
struct Subject {
  model::Kind kind = model::Kind::kernel;
  std::string name;  // In full.
  model::Memory source = model::Memory::unspecified, target = model::Memory::unspecified;

  auto operator<=>(const Subject&) const = default;  // NOLINT(modernize-use-nullptr)
};

using Subjects = std::set<Subject>;

struct Histogram {
  struct Bin {
    model::Ns least = 0, most = 0;  // Both are in it.
    std::int64_t count = 0;
  };

  analysis::Timing timing;
  model::Ns median = 0;
  model::Ns p90 = 0, p99 = 0;  // The shortest duration that so many percent do not exceed.
  std::vector<Bin> bins;       // From the shortest to the longest, each wider by the same factor.
};

Histogram histogram_of(const model::Recording& recording, const Subjects& subjects,
                       model::Window window, const Progress& progress = no_progress);

/// The longest of those that took no more than `most`.
std::optional<model::Event> longest_of(const model::Recording& recording, const Subjects& subjects,
                                       model::Window window, model::Ns most = INT64_MAX,
                                       const Progress& progress = no_progress);

/// One iteration, or several that follow each other. Times are their sums.
struct IterationBar {
  std::int64_t first = 0, last = 0;  // Numbered from 1, over the whole run.
  std::int64_t count = 0;
  model::Ns time = 0, kernel_time = 0, copy_time = 0, idle = 0;
  analysis::Gaps gaps;  // As much of `idle` as has a known cause.
  std::array<std::int64_t, std::size(analysis::bound_names)> count_by_bound{};

  // The greatest among them.
  std::int64_t blocks = 0;
  std::optional<double> frontier;
  model::Window longest;
};

/// Where idle time gets its causes from.
struct IdleSource {
  std::function<analysis::Gaps(model::Window)> gaps_in;  // Of all devices.
  bool is_one_device = true;
};

/// All bars but the last hold equally many iterations: as few as fit them into `most_bars`.
std::vector<IterationBar> iteration_bars(const analysis::IterationSeries& series,
                                         model::Window window, std::int64_t most_bars,
                                         const IdleSource& idle,
                                         const Progress& progress = no_progress);

}  // namespace kernscope::timeline
