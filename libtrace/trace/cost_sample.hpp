#pragma once

#include <algorithm>

#include "trace/thread_state.hpp"

namespace kernscope::trace {

/// Now and then, times the part of libtrace's work during which it lives: often at first, and in
/// the end about once in a thousand.
class CostSample {
 public:
  CostSample(ThreadState& thread, spool::Cost::Part part) : thread_(thread), part_(part) {
    // A prime, so that the samples do not keep hitting the same call of a loop.
    constexpr std::int32_t longest_pause = 1021;
    auto& [left, pause] = thread.cost_samples[static_cast<int>(part)];
    if (--left > 0) [[likely]] {
      return;
    }
    left = pause = std::min(pause + pause / 4 + 1, longest_pause);
    start_ = thread.now();
  }
  CostSample(const CostSample&) = delete;

  ~CostSample() {
    if (start_ == 0) [[likely]] {
      return;
    }
    const spool::Tick end = thread_.now(), stamp_cost = thread_.now() - end;
    thread_.writer.write_if_room(
        spool::Cost{{.type = spool::Type::cost, .flags = static_cast<std::uint8_t>(part_)},
                    start_,
                    std::max(start_, end - stamp_cost)});
  }

 private:
  ThreadState& thread_;
  spool::Cost::Part part_;
  spool::Tick start_ = 0;
};

}  // namespace kernscope::trace
