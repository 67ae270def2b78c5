// What one or more studies show. Every format is made from this.
#pragma once

#include <optional>
#include <span>

#include "compare/statistics.hpp"
#include "sweep/properties.hpp"

namespace kernscope::sweep {

struct Input {
  std::string name;  // Its file name, or its path if two have one name.
  Properties properties;
  bool answers_differ = false;  // It then has no speed-ups.
};

struct Cell {
  std::size_t runs = 0;  // That worked.
  std::optional<double> median_ns, speedup;
  compare::Verdict verdict = compare::Verdict::unclear;
};

struct Correlation {
  std::string property;
  std::optional<double> r;
  bool significant = false;
};

/// One variant on one kind of GPU.
struct Column {
  std::string variant, gpu;
  bool is_baseline = false;
  std::vector<Cell> cells;  // By input.

  // Over the inputs that have a speed-up.
  std::optional<double> min_speedup, geomean_speedup, max_speedup;
  compare::Verdict verdict = compare::Verdict::unclear;
  std::vector<Correlation> correlations;  // By property.
};

struct Failure {
  std::string input, variant, reason;
  std::string folder;  // Of the first such run.
  std::size_t runs = 1;
};

struct Outcome {
  std::string phase;
  bool simulated = false, answers_checked = false;
  double tolerance = compare::default_tolerance;
  Words gpus, properties;
  std::vector<Input> inputs;
  std::vector<Column> columns;  // By GPU, then by variant.
  std::vector<Failure> failures;
  Words warnings;

  /// No run failed, and no answers differ.
  bool is_clean() const;
};

/// The file's properties go before noted ones. Fails if the studies measure different things.
Outcome evaluate(std::span<const Study> studies, const PropertyTable& table, double tolerance);

}  // namespace kernscope::sweep
