#include "analysis/loops/tally.hpp"

#include <numeric>
#include <set>

namespace kernscope::analysis::looping {
namespace {

constexpr std::size_t max_periods = 8192, max_variants = 256, max_kernels = 1024;
constexpr Index max_operations = 64;

Ns median_of(std::vector<Ns> times) {
  if (times.empty()) return 0;
  std::ranges::sort(times);
  return std::midpoint(times[(times.size() - 1) / 2], times[times.size() / 2]);
}

// The shortest period of the values, which must fit twice. The first tenth may be a warm-up.
std::int64_t cycle_of(std::vector<std::uint32_t> values) {
  std::ranges::reverse(values);
  std::vector<std::size_t> border(values.size() + 1);  // By length, as in Knuth-Morris-Pratt.
  std::size_t cycle = 0;
  for (std::size_t length = 2; length <= values.size(); ++length) {
    std::size_t match = border[length - 1];
    while (match > 0 && values[match] != values[length - 1]) match = border[match];
    border[length] = match + (values[match] == values[length - 1] ? 1 : 0);
    const std::size_t period = length - border[length];
    if (period > 1 && period * 2 <= length && length * 10 >= values.size() * 9) cycle = period;
  }
  return static_cast<std::int64_t>(cycle);
}

}  // namespace

void Tally::begin_run(const Sequence& sequence, const Run& run) {
  run_start_ = run_end_ = sequence.details[run.extent().begin].start;
  if (loop_.runs++ == 0) loop_.start = loop_.end = run_start_;
  in_run_ = false;
  cover(sequence, {run.extent().begin, run.span.begin});
}

void Tally::add_iteration(const Sequence& sequence, Span iteration) {
  const Ns start = sequence.details[iteration.begin].start;
  if (std::exchange(in_run_, true)) {
    note_period(start - open_.start);
    close_iteration(start);
  }
  open_ = {.start = start};
  run_end_ = std::max(run_end_, start);
  ++loop_.iterations;
  note_shape(cover(sequence, iteration), iteration);
}

void Tally::close_iteration(Ns end) {
  open_.time = end - open_.start;
  open_.idle += std::max<Ns>(0, end - run_end_);
  series_->add(open_);
}

Tally::Shape Tally::cover(const Sequence& sequence, Span span) {
  Shape shape;
  Ns end = run_end_;
  std::uint64_t lowest =
      static_cast<std::uint64_t>(loop_.first_correlation) - 1;  // 0 is the highest.
  std::int64_t highest = loop_.last_correlation;
  sequence.details.scan(span.begin, span.end, [&](Index, const Detail& detail) {
    const model::Label& label = sequence.catalog.labels[detail.label];
    const std::uint64_t name = mix(0, label.name);
    shape.names += name;
    if (label.kind == model::Kind::kernel) {
      const auto y = static_cast<std::uint64_t>(label.grid_y);
      const auto z = static_cast<std::uint64_t>(label.grid_z);
      shape.grids += mix(name, detail.size + (y << 32) + (z << 48));
    }
    open_.load.add(label, detail.size, detail.end - detail.start);
    open_.idle += std::max<Ns>(0, detail.start - end);
    end = std::max(end, detail.end);
    lowest = std::min(lowest, static_cast<std::uint64_t>(detail.correlation) - 1);
    highest = std::max(highest, detail.correlation);
    return true;
  });
  run_end_ = end;
  loop_.first_correlation = static_cast<std::int64_t>(lowest + 1);
  loop_.last_correlation = highest;
  return shape;
}

void Tally::end_run(const Sequence& sequence, const Run& run) {
  if (in_run_) close_iteration(run_end_);
  cover(sequence, {run.span.end, run.extent().end});

  // On several streams, a run may begin before the last one has ended.
  accumulate(loop_.total, std::max<Ns>(0, run_end_ - std::max(run_start_, loop_.end)));
  loop_.end = std::max(loop_.end, run_end_);
}

void Tally::note_shape(Shape shape, Span iteration) {
  if (grids_.size() < max_periods) grids_.push_back(static_cast<std::uint32_t>(shape.grids));
  Shape& recent = shapes_[shape.names % shapes_.size()];
  if (recent.names == shape.names) {
    loop_.grids_vary |= recent.grids != shape.grids;
  } else if (variants_.size() < max_variants) {
    variants_.push_back(iteration);
  }
  recent = shape;

  if (votes_ == 0) {
    typical_names_ = shape.names;
    typical_ = iteration;
  }
  votes_ += shape.names == typical_names_ ? 1 : -1;
}

// Reservoir sampling, as a fixed stride could keep step with a pattern in the loop.
void Tally::note_period(Ns period) {
  loop_.periods.add(period);
  if (periods_.size() < max_periods) {
    periods_.push_back(period);
    return;
  }
  const auto count = static_cast<std::uint64_t>(loop_.periods.count());
  const auto scaled = static_cast<double>(mix(mix(0, count), 0) >> 11) * 0x1p-53;
  const auto place = static_cast<std::size_t>(scaled * static_cast<double>(count));
  if (place < max_periods) periods_[place] = period;
}

Loop Tally::loop(const Sequence& sequence) const {
  Loop loop = loop_;
  loop.typical_iteration = median_of(periods_);
  loop.series = series_;
  if (loop.grids_vary) {
    loop.distinct_grids = std::ssize(std::set(grids_.begin(), grids_.end()));
    loop.grid_cycle = cycle_of(grids_);
  }
  const std::vector<std::string>& strings = sequence.catalog.strings;
  for (Index at = 0; at < std::min(max_operations, typical_.size()); ++at) {
    loop.operations.push_back(strings[sequence[typical_.begin + at]]);
  }
  std::set<Symbol> listed;
  for (const Span& variant : variants_) {
    for (Index at = variant.begin; at < variant.end && loop.kernels.size() < max_kernels; ++at) {
      if (!listed.insert(sequence[at]).second) continue;
      if (sequence.label(at).kind == model::Kind::kernel) {
        loop.kernels.push_back(strings[sequence[at]]);
      }
    }
  }
  return loop;
}

}  // namespace kernscope::analysis::looping
