// How well a single run pins down a time.
#pragma once

#include <map>
#include <string>

#include "analysis/batches.hpp"
#include "compare/statistics.hpp"

namespace kernscope::compare {

/// A time, and the repeated things that make it up, or part of it.
struct Measure {
  double total = 0;
  double scale = 1;  // Applies to the total and the series.
  std::map<std::string, const analysis::Batches*> series;

  /// Returns whether it is long enough to show a spread, and so was taken.
  bool add_series(const std::string& name, const analysis::Batches& batches);
};

/// The margin covers the noise of the series, and all of the difference that lies outside them.
Difference difference_within_runs(const Measure& before, const Measure& after, double risk);

}  // namespace kernscope::compare
