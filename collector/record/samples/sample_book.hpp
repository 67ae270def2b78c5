#pragma once

#include <deque>
#include <map>

#include "record/samples/sampler.hpp"

namespace kernscope::record {

class Destination;

/// Puts samples into the recording. Those of a process wait until it records something itself, and
/// are dropped if it never does.
class SampleBook {
 public:
  SampleBook(const Session& session, Destination& destination)
      : sampler_(session), destination_(destination) {}

  /// Call it just before the clock is read, so that the clock covers all that it takes.
  void fetch();

  /// Settles the sites, and passes on the samples whose stacks have been resolved. With `all` it
  /// waits for the rest.
  void settle(bool all);

 private:
  struct Pending {
    model::Event event;
    model::Activity activity;
    std::shared_ptr<SiteEntry> stack;
  };

  void admit(const Sample& sample, model::ProcessId process);
  void admit_known_processes();

  Sampler sampler_;
  Destination& destination_;
  std::map<std::int32_t, std::vector<Sample>> held_;  // By pid.
  std::deque<Pending> pending_;
  model::Ns last_sweep_ = 0;
};

}  // namespace kernscope::record
