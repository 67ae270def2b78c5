#pragma once

#include <memory>

#include "model/catalog.hpp"

namespace kernscope::record {

/// Samples the clocks, the throttling and the users of each GPU on which the program has a context.
/// NVML can take seconds to start, so that is done by a thread which nothing waits for long.
class GpuWatch {
 public:
  GpuWatch();
  GpuWatch(const GpuWatch&) = delete;
  GpuWatch& operator=(const GpuWatch&) = delete;
  ~GpuWatch();

  /// Takes up the GPUs that have come into use.
  void follow(const model::Catalog& catalog);

  /// Gives a short run a moment in which to get a sample of each.
  void await_samples() const;

  void write_to(model::Catalog& catalog) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace kernscope::record
