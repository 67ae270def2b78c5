// To add an analysis: give it a file and its fields in Summary, and list it in summary.cpp.
#pragma once

#include <memory>

#include "analysis/iterations.hpp"
#include "analysis/range_names.hpp"
#include "analysis/summary.hpp"

namespace kernscope::analysis {

/// Sees events in time order, and holds only sums and the work in flight.
class Analysis {
 public:
  virtual ~Analysis() = default;

  /// Asked once for each kind, before the first event.
  virtual bool wants(model::Kind kind) const = 0;
  virtual void add(const model::Event& event) = 0;

  /// The summary already holds the results of the analyses that are listed before this one.
  virtual void finish(Summary& summary) = 0;
};

/// By label: its kernel's index in Summary::kernels, or unknown. kernel_times fills it in last.
using KernelRows = std::vector<std::int32_t>;

std::unique_ptr<Analysis> device_use(const model::Catalog& catalog,
                                     const std::vector<Stage>& stages);
std::unique_ptr<Analysis> kernel_times(const model::Catalog& catalog, KernelRows& rows);
std::unique_ptr<Analysis> transfers(const model::Catalog& catalog);
std::unique_ptr<Analysis> stage_times(const model::Catalog& catalog,
                                      const std::vector<Stage>& stages, const KernelRows& rows);
std::unique_ptr<Analysis> call_times(const model::Catalog& catalog);
std::unique_ptr<Analysis> range_times(const model::Catalog& catalog, const RangeNames& names);
std::unique_ptr<Analysis> loops(const model::Catalog& catalog, const IterationFile& file = nullptr);
std::unique_ptr<Analysis> completeness(const model::Catalog& catalog);

}  // namespace kernscope::analysis
