// The figures of one run that a comparison sets beside another's. They point into its Summary.
#pragma once

#include "analysis/summary.hpp"
#include "compare/measure.hpp"

namespace kernscope::compare {

struct Figure {
  std::string name;
  Measure measure;
  std::int64_t calls = 0;
};

using Figures = std::vector<Figure>;

Figures iteration_figures(const analysis::Summary& summary);
Figures phase_figures(const analysis::Summary& summary);
Figures kernel_figures(const analysis::Summary& summary);
Figures copy_figures(const analysis::Summary& summary);
Figures gap_figures(const analysis::Summary& summary);
Figures count_figures(const analysis::Summary& summary);
Figures memory_figures(const analysis::Summary& summary);

/// The span of the GPU's work, less set-up and the profiler's own work.
Measure gpu_work(const analysis::Summary& summary);

/// The sum of these phases, given as indexes.
Measure phases_together(const analysis::Summary& summary, std::span<const std::size_t> phases);

}  // namespace kernscope::compare
