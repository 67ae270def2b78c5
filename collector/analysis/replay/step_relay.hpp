#pragma once

#include <functional>

#include "analysis/replay/step.hpp"
#include "support/worker.hpp"

namespace kernscope::analysis {

/// Shows copies of steps to a visitor on another thread, in their order and a little later. What
/// the visitor throws comes out of a later call, and of the same one on every run.
class StepRelay {
 public:
  using Visitor = std::function<void(const Step&)>;

  /// Declare it after what the visitor uses.
  explicit StepRelay(Visitor visit) : visit_(std::move(visit)) {}

  void add(const Step& step);

  /// Returns when every step has been visited.
  void finish();

 private:
  struct Batch {
    std::vector<std::pair<BareStep, std::size_t>> steps;  // Each with the number of its work.
    std::vector<std::pair<Work, Operation>> work;
  };

  void send();
  Batch await_oldest();
  void visit(Batch& batch) const;

  Visitor visit_;
  Batch filling_;
  std::deque<std::future<Batch>> sent_;
  Worker worker_;
};

}  // namespace kernscope::analysis
