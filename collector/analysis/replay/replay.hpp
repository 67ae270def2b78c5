#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "analysis/replay/step.hpp"

namespace kernscope::analysis {

/// Earlier than anything, with room to add lags.
inline constexpr Ns long_ago = INT64_MIN / 2;

struct PlainTime {
  Ns ns = long_ago;

  PlainTime plus(Ns lag, PathPart /*part*/) const { return {ns + lag}; }
};

/// A time that knows what the longest path to it is made of.
struct PathTime {
  Ns ns = long_ago;
  CriticalPath path;

  PathTime plus(Ns lag, PathPart part) const {
    PathTime later{ns + lag, path};
    later.path[part] += lag;
    return later;
  }
};

/// Gets each time that later steps can follow, and may write into it where it comes from.
struct NoMarker {
  void issued(auto& /*time*/, const Step& /*step*/) {}
  void ran(auto& /*end*/, const Work& /*work*/) {}
};

/// Runs steps, as recorded or edited. One that begins in mid-run finds the device idle.
template <typename Time, typename Marker = NoMarker>
class BasicReplay {
 public:
  [[no_unique_address]] Marker marker;

  struct CallTimes {
    Time start, end;
  };

  /// Forgets all, at no cost. Times stay on the recording's axis.
  void restart(Ns now) {
    ++epoch_;
    host_end_ = work_end_ = {now};
  }

  void start_run(Ns start) {
    restart(start);
    set(origin, {start});
  }

  /// One that goes on from here, with the bare times.
  BasicReplay<PlainTime> branch() const {
    BasicReplay<PlainTime> other;
    for (Register index = 0; index < pages_.size() * page_size; ++index) {
      if (const Time* time = find(index)) other.set(index, {time->ns});
    }
    other.host_end_ = {host_end_.ns};
    other.work_end_ = {work_end_.ns};
    return other;
  }

  Time at(Register index) const {
    const Time* time = find(index);
    return time != nullptr ? *time : Time{};
  }
  Ns latest_work_end() const { return work_end_.ns; }
  const Time& end() const { return work_end_.ns > host_end_.ns ? work_end_ : host_end_; }

  CallTimes run(const Step& step) {
    CallTimes call = begin(step);
    marker.issued(call.end, step);
    Time end = later(call.end, follow(step.wait));
    Time last_work;
    for (const Work& work : step.work) last_work = later(last_work, run(work, call.end));
    if (step.after_own_work)
      end = later(end, last_work.plus(*step.after_own_work, PathPart::latency));
    finish(step, end);
    return {call.start, end};
  }

  // The three parts of `run`, for the graph, which works out each from the result of the last.

  /// Gives the call's start, and the time at which it issues its work.
  CallTimes begin(const Step& step) const {
    Time start{step.arrival_from + step.arrival.lag};
    if (holds(step.arrival.from)) {
      start = at(step.arrival.from).plus(step.arrival.lag, PathPart::host);
      if (step.arrival.from != step.thread_free) start = later(start, at(step.thread_free));
    } else if (holds(step.thread_free)) {
      // This replay leaves out the thread that handed over.
      start = at(step.thread_free).plus(step.pause, PathPart::host);
    }
    return {start, start.plus(step.own, PathPart::calls)};
  }

  Time run(const Work& work, const Time& issued) {
    Time start = later(follow(work.in_stream), follow(work.after_legacy));
    start = later(start, follow(work.for_resources));
    if (work.after_issue) start = later(start, issued.plus(*work.after_issue, PathPart::latency));
    Time end = start.plus(work.duration, work.is_kernel ? PathPart::kernels : PathPart::transfers);
    marker.ran(end, work);
    set(work.own, end);
    for (const Register index : work.extends) extend(index, end);
    work_end_ = later(work_end_, end);
    return end;
  }

  void finish(const Step& step, const Time& end) {
    if (step.thread == model::unknown) return;
    if (step.join.to[0] != nowhere) {
      const Time joined = later(at(step.join.from[0]), at(step.join.from[1]));
      for (const Register index : step.join.to) {
        step.join.records ? set(index, later(joined, end)) : extend(index, joined);
      }
    }
    extend(step.thread_free, end);
    extend(step.workers_free, end);
    host_end_ = later(host_end_, end);
  }

 private:
  template <typename, typename>
  friend class BasicReplay;

  struct Slot {
    Time time;
    std::uint64_t epoch = 0;
  };

  static const Time& later(const Time& a, const Time& b) { return b.ns > a.ns ? b : a; }

  // A span touches few of the registers, and a program may have thousands of spans open.
  static constexpr std::size_t page_size = 64;
  using Page = std::array<Slot, page_size>;

  const Time* find(Register index) const {
    const std::size_t page = index / page_size;
    if (page >= pages_.size() || !pages_[page]) return nullptr;
    const Slot& slot = (*pages_[page])[index % page_size];
    return slot.epoch == epoch_ ? &slot.time : nullptr;
  }

  bool holds(Register index) const { return find(index) != nullptr; }

  Time follow(const Edge& edge) const {
    const Time* time = edge.from != nowhere ? find(edge.from) : nullptr;
    return time != nullptr ? time->plus(edge.lag, PathPart::latency) : Time{};
  }

  void set(Register index, const Time& time) {
    if (index == nowhere) return;
    if (index / page_size >= pages_.size()) pages_.resize(index / page_size + 1);
    std::unique_ptr<Page>& page = pages_[index / page_size];
    if (!page) page = std::make_unique<Page>();
    (*page)[index % page_size] = {time, epoch_};
  }

  void extend(Register index, const Time& time) {
    if (index != nowhere && time.ns > at(index).ns) set(index, time);
  }

  std::vector<std::unique_ptr<Page>> pages_;
  std::uint64_t epoch_ = 1;
  Time host_end_, work_end_;
};

using Replay = BasicReplay<PlainTime>;

}  // namespace kernscope::analysis
