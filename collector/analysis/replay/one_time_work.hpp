#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "analysis/explanation.hpp"

namespace kernscope::analysis {

/// The stretches in which a thread did one-time set-up, or the profiler's work, and not its own.
class OneTimeWork {
 public:
  struct Stretch {
    Ns start, end;
    Cause cause;
    bool recurs = false;  // As the profiler's flushes do, and its start-up does not.
  };

  /// In order, and disjoint.
  class Stretches {
   public:
    /// Where it overlaps earlier ones, those stand.
    void add(Stretch stretch);

    /// Calls `visit(start, end, cause)` for the pieces of a span, with `usual` between stretches.
    void split(Ns start, Ns end, Cause usual, auto&& visit) const {
      for (auto next = first_after(start); next != all_.end() && next->start < end; ++next) {
        if (start < next->start) visit(start, next->start, usual);
        visit(std::max(start, next->start), std::min(end, next->end), next->cause);
        start = next->end;
      }
      if (start < end) visit(start, end, usual);
    }

    Gaps within(Ns start, Ns end) const {
      Gaps times;
      split(start, end, Cause::host,
            [&](Ns from, Ns to, Cause cause) { times[cause] += to - from; });
      return times;
    }

    /// Calls `visit(stretch)` for the pieces of a span that a warm-up would have done before it.
    void each_set_up(Ns start, Ns end, auto&& visit) const {
      if (start >= end) return;
      for (auto next = first_after(start); next != all_.end() && next->start < end; ++next) {
        if (next->recurs) continue;
        visit(Stretch{std::max(start, next->start), std::min(end, next->end), next->cause});
      }
    }

   private:
    std::vector<Stretch>::const_iterator first_after(Ns time) const {
      const auto has_ended = [&](const Stretch& known) { return known.end <= time; };
      auto first = all_.begin() + last_found_;
      if ((first != all_.end() && has_ended(*first)) ||
          (last_found_ > 0 && !has_ended(first[-1]))) {
        first = std::partition_point(all_.begin(), all_.end(), has_ended);
        last_found_ = first - all_.begin();
      }
      return first;
    }

    std::vector<Stretch> all_;
    mutable std::ptrdiff_t last_found_ = 0;  // Mostly the next answer too.
  };

  void add_overhead(const model::Track& track, std::string_view name, const model::Event& event);

  /// The thread's own, and those whose source names no thread. Ask once all overheads are added.
  Stretches of(model::ProcessId process, std::int64_t thread) const;

 private:
  std::map<std::pair<model::ProcessId, std::int64_t>, std::vector<Stretch>> by_thread_;
};

}  // namespace kernscope::analysis
