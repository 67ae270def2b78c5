#pragma once

#include <memory>
#include <vector>

#include "model/activity.hpp"
#include "record/records.hpp"

namespace kernscope::record {

class Session;

struct Sample {
  std::int32_t pid = 0, thread = 0;
  spool::Tick tick = 0;
  model::Ns weight = 0;  // The time that it stands for.
  model::Activity activity = model::Activity::unspecified;
  std::shared_ptr<Slot> stack;  // Equal stacks share one.
};

/// Samples the threads that announce themselves, on a thread of its own.
class Sampler {
 public:
  explicit Sampler(const Session& session);
  ~Sampler();

  /// Those since the last call.
  std::vector<Sample> take();

  /// Whether the system has refused to let that process be read.
  bool was_refused(std::int64_t pid) const;

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace kernscope::record
