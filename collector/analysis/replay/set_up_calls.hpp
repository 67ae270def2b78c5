#pragma once

#include <tsl/robin_set.h>

#include "analysis/replay/step.hpp"

namespace kernscope::analysis {

/// Tells one-time set-up from the steady state by the calls alone, since overhead records leave out
/// context creation and library set-up, and many traces have none.
class SetUpCalls {
 public:
  explicit SetUpCalls(const model::Catalog& catalog)
      : catalog_(catalog), spare_allocations_(catalog.processes.size()) {}

  /// How much of the call was set-up. Give it every step, in order.
  Ns share_of(const Step& step);

  /// Whether the call makes more allocations alive than ever before, as a growing pool does.
  bool adds_memory(const Step& step);

 private:
  bool is_first(const Step& step);

  const model::Catalog& catalog_;
  tsl::robin_set<std::uint64_t> seen_;
  std::vector<std::int64_t> spare_allocations_;  // By process: the peak less those alive now.
};

}  // namespace kernscope::analysis
