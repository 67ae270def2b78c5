#pragma once

#include "analysis/kernels/kernel_shapes.hpp"
#include "model/recording.hpp"

namespace kernscope::analysis {

/// Finds what else went on on a device while a slow kernel ran.
class Overlaps {
 public:
  using Sink = std::function<void(const model::Event& kernel, OutlierCause cause)>;

  Overlaps(const model::Recording& recording, Sink sink);

  /// Takes every operation, by start. The sink gets the slow ones, once they are over.
  void add(const model::Event& operation, bool is_slow);
  void finish();

 private:
  struct Suspect {
    model::Event kernel;
    bool met_migration = false;
    Ns shared = 0, shared_until = INT64_MIN;  // The union of other streams' work within it.

    void share(Ns start, Ns end);
  };
  struct Device {
    std::vector<Suspect> suspects;
    Ns migrating_until = INT64_MIN;

    // The latest end of any work, its stream, and the latest on any other.
    Ns busy_until = INT64_MIN, others_until = INT64_MIN;
    model::TrackId last_stream = 0;
  };

  void read_paging_until(Ns time);
  void add_migration(const model::Event& migration);
  void conclude(Device& device, Ns time);

  const model::Catalog& catalog_;
  Sink sink_;
  std::vector<Device> devices_;
  model::EventStream paging_;
  const model::Event* next_paging_;
};

}  // namespace kernscope::analysis
