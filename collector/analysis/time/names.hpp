#pragma once

#include <tsl/robin_map.h>

#include "analysis/summary.hpp"

namespace kernscope::analysis {

/// How sites and operations are spoken of in results.
class Names {
 public:
  /// The summary's kernels must stay where they are.
  Names(const model::Catalog& catalog, const Summary& summary)
      : catalog_(catalog), summary_(summary) {}

  /// "train.py:41", or "solve (app+0x1a2b)" without line tables; empty if unknown.
  std::string site(model::SiteId site) const;

  /// A kernel's short name, and any other name as it is.
  std::string operation(std::string_view full_name) const;
  std::string operation(model::LabelId label) const {
    return operation(catalog_.strings[catalog_.labels[label].name]);
  }

  /// "cudaMemcpy at train.py:44", or just the name.
  std::string call(model::LabelId label) const;

 private:
  const model::Catalog& catalog_;
  const Summary& summary_;
  mutable tsl::robin_map<std::string_view, const KernelTimes*> kernels_;  // Filled on first use.
};

}  // namespace kernscope::analysis
