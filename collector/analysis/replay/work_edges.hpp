#pragma once

#include "analysis/replay/queues.hpp"

namespace kernscope::analysis {

/// How much of the device's threads a kernel takes, from 0 to 1; 1 where that is unknown.
double share_of_device(const model::Catalog& catalog, const model::Event& kernel);

/// Works out what each operation had to wait for.
class WorkEdges {
 public:
  WorkEdges(const model::Recording& recording, Queues& queues, const Replay& recorded);

  /// `issued` is when its launch had done its part; none if the launch is unknown.
  Work describe(Operation& operation, StreamQueue& stream, std::optional<Ns> issued);

 private:
  struct LastUser {
    Register end = nowhere;
    const StreamQueue* stream = nullptr;
    double share = 0;
    Register engine = nowhere;
  };
  struct Device {
    LastUser kernels, uploads, downloads;
    std::vector<const StreamQueue*> streams;  // The most recently used last.
  };

  Register rival_for_resources(Work& work, const StreamQueue& stream);
  Register just_ended_elsewhere(const model::Event& event, const StreamQueue& stream) const;
  void note_use(const StreamQueue& stream, Device& device);
  void set_lags(Work& work, const StreamQueue& stream, std::optional<Ns> issued);

  const model::Catalog& catalog_;
  Queues& queues_;
  const Replay& recorded_;
  std::vector<Device> devices_;
  std::vector<Ns> first_start_;  // By track.

  // As last seen. They stand in where the recording hides them, since something else was later.
  Ns launch_latency_ = 0, queue_latency_ = 0;
};

}  // namespace kernscope::analysis
