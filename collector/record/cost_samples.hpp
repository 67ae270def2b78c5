#pragma once

#include "model/catalog.hpp"
#include "record/clocks.hpp"
#include "spool/records.hpp"

namespace kernscope::record {

/// What libtrace adds to a call and to a range, from the samples that it takes of its own work.
class CostSamples {
 public:
  void add(const spool::Cost& sample, TickClock& clock);

  /// Medians, since a first use or a pre-emption is no part of the usual cost.
  void update(model::Process& process);

 private:
  model::Ns median(spool::Cost::Part part);

  std::vector<model::Ns> samples_[spool::Cost::parts];
  bool changed_ = false;
};

}  // namespace kernscope::record
