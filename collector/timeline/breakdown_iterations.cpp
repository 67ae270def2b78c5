#include <mutex>

#include "timeline/breakdown.hpp"

namespace kernscope::timeline {
namespace {

using analysis::Gaps;
using analysis::Iteration;
using analysis::IterationSeries;
using model::Ns;
using model::Window;

constexpr std::int64_t iterations_between_reports = 4096;

/// Sums iterations into a bar. An inner loop's are not all adjacent, and what lies between them is
/// not theirs, so causes are looked up stretch by stretch: for the first few, which stand for all.
class BarMaker {
 public:
  std::int64_t count() const { return bar_.count; }

  void add(std::int64_t number, const Iteration& iteration) {
    const Window window{iteration.start, iteration.start + iteration.time};
    if (bar_.count++ == 0) bar_.first = number, bar_.longest = window;
    if (iteration.time > bar_.longest.end - bar_.longest.start) bar_.longest = window;
    bar_.last = number;
    bar_.time += iteration.time;
    bar_.kernel_time += iteration.load.kernel_time;
    bar_.copy_time += iteration.load.copy_time;
    bar_.idle += iteration.idle;
    ++bar_.count_by_bound[static_cast<std::size_t>(iteration.bound())];
    bar_.blocks = std::max(bar_.blocks, iteration.load.blocks);
    bar_.frontier = std::max(bar_.frontier, iteration.frontier);
    cover(window, iteration.idle);
  }

  IterationBar finish(const IdleSource& source) {
    Gaps found;
    for (const Window& stretch : stretches_) found += source.gaps_in(stretch);
    const Ns total = found.total();
    // More than the iterations' own idle time is then another device's, whose causes say nothing.
    const bool is_foreign = !source.is_one_device && total > covered_idle_ + covered_idle_ / 10;
    if (total > 0 && !is_foreign) share_out(found, std::max(total, covered_idle_));
    return bar_;
  }

 private:
  static constexpr std::size_t most_stretches = 8;

  void cover(Window window, Ns idle) {
    if (!stretches_.empty() && window.start >= stretches_.back().start &&
        window.start <= stretches_.back().end) {
      stretches_.back().end = std::max(stretches_.back().end, window.end);
    } else if (stretches_.size() < most_stretches) {
      stretches_.push_back(window);
    } else {
      return;
    }
    covered_idle_ += idle;
  }

  // Rounding the running sum, and not each part, loses no nanosecond.
  void share_out(const Gaps& found, Ns whole) {
    __int128 sum = 0;
    Ns given = 0;
    for (std::size_t cause = 0; cause < found.times.size(); ++cause) {
      sum += found.times[cause];
      bar_.gaps.times[cause] = static_cast<Ns>(sum * bar_.idle / whole) - given;
      given += bar_.gaps.times[cause];
    }
  }

  IterationBar bar_;
  std::vector<Window> stretches_;
  Ns covered_idle_ = 0;
};

struct Selection {
  std::int64_t begin = 0, end = 0, count = 0;
};

bool starts_in(const Iteration& iteration, Window window) {
  return iteration.start >= window.start && iteration.start < window.end;
}

// Iterations on several threads or streams are not in the order of their starts.
Selection select(const IterationSeries& series, Window window, const Progress& progress) {
  if (window == all_time) return {0, series.kept(), series.kept()};
  Selection selection;
  for (std::int64_t index = 0; index < series.kept(); ++index) {
    if (index % iterations_between_reports == 0) {
      progress(static_cast<double>(index) / static_cast<double>(series.kept()));
    }
    if (!starts_in(series[index], window)) continue;
    if (selection.count++ == 0) selection.begin = index;
    selection.end = index + 1;
  }
  return selection;
}

}  // namespace

std::vector<IterationBar> iteration_bars(const IterationSeries& series, Window window,
                                         std::int64_t most_bars, const IdleSource& idle,
                                         const Progress& progress) {
  // A series has room for one reader, and a job that was cancelled may still be at it.
  static std::mutex reading;
  const std::lock_guard lock(reading);
  const auto [begin, end, count] =
      select(series, window, [&](double share) { progress(share / 2); });
  const std::int64_t each = (count - 1) / std::max<std::int64_t>(1, most_bars) + 1;
  std::vector<IterationBar> bars;
  BarMaker maker;
  for (std::int64_t index = begin; index < end; ++index) {
    const Iteration iteration = series[index];
    if (starts_in(iteration, window)) maker.add(index + 1, iteration);
    if (maker.count() < each && index + 1 < end) continue;
    bars.push_back(std::exchange(maker, {}).finish(idle));
    progress(0.5 + static_cast<double>(index - begin) / static_cast<double>(end - begin) / 2);
  }
  return bars;
}

}  // namespace kernscope::timeline
