#pragma once

#include <array>

#include "analysis/iterations.hpp"
#include "analysis/loops/run.hpp"
#include "analysis/summary.hpp"

namespace kernscope::analysis::looping {

/// The figures of one loop, over all its runs.
class Tally {
 public:
  explicit Tally(const IterationFile& file) : series_(std::make_shared<IterationSeries>(file)) {}

  void begin_run(const Sequence& sequence, const Run& run);
  void add_iteration(const Sequence& sequence, Span iteration);
  void end_run(const Sequence& sequence, const Run& run);

  Loop loop(const Sequence& sequence) const;

 private:
  struct Shape {
    std::uint64_t names = 0, grids = 0;  // Sums of hashes, so that order does not matter.
  };

  /// Takes in the operations' times and correlation ids, also as part of the open iteration.
  Shape cover(const Sequence& sequence, Span span);
  void note_shape(Shape shape, Span iteration);
  void note_period(Ns period);
  void close_iteration(Ns end);

  Loop loop_{.runs = 0};
  Ns run_start_ = 0, run_end_ = 0;
  bool in_run_ = false;
  Iteration open_;
  std::shared_ptr<IterationSeries> series_;
  std::vector<std::uint32_t> grids_;  // A hash for each of the first iterations.

  std::vector<Ns> periods_;  // An even sample, once there are many.

  std::array<Shape, 32> shapes_;  // Of recent iterations.
  std::uint64_t typical_names_ = 0;
  Span typical_;
  Index votes_ = 0;
  std::vector<Span> variants_;  // Iterations that may each add a kernel.
};

}  // namespace kernscope::analysis::looping
