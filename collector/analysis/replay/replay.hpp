#pragma once

#include <algorithm>

#include "analysis/replay/registers.hpp"

namespace kernscope::analysis {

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
template <typename Time, typename Marker = NoMarker, typename Registers = AllRegisters<Time>>
class BasicReplay {
 public:
  [[no_unique_address]] Marker marker;

  struct CallTimes {
    Time start, end;
  };

  /// Forgets all, at no cost. Times stay on the recording's axis.
  void restart(Ns now) {
    registers_.clear();
    host_end_ = work_end_ = {now};
  }

  void start_run(Ns start) {
    restart(start);
    set(origin, {start});
  }

  /// One that goes on from here, with the bare times.
  BasicReplay<PlainTime> branch() const {
    BasicReplay<PlainTime> other;
    for (const Time& time : registers_.times) other.registers_.times.push_back({time.ns});
    other.host_end_ = {host_end_.ns};
    other.work_end_ = {work_end_.ns};
    return other;
  }

  Time at(Register index) const {
    const Time* time = registers_.find(index);
    return time != nullptr ? *time : Time{};
  }
  Ns latest_work_end() const { return work_end_.ns; }
  const Time& end() const { return work_end_.ns > host_end_.ns ? work_end_ : host_end_; }

  CallTimes run(const Step& step) {
    CallTimes call = begin(step);
    marker.issued(call.end, step);
    Time end = call.end;
    follow(step.wait, end);
    if (!step.work.empty()) {
      Time last_work;
      for (const Work& work : step.work) raise(last_work, run(work, call.end));
      if (step.after_own_work) raise(end, last_work.plus(*step.after_own_work, PathPart::latency));
    }
    finish(step, end);
    return {call.start, end};
  }

  // The three parts of `run`, for the graph, which works out each from the result of the last.

  /// Gives the call's start, and the time at which it issues its work.
  CallTimes begin(const Step& step) const {
    Time start{step.arrival_from + step.arrival.lag};
    const Time* free = registers_.find(step.thread_free);
    const bool follows_own = step.arrival.from == step.thread_free;
    if (const Time* from = follows_own ? free : registers_.find(step.arrival.from)) {
      start = from->plus(step.arrival.lag, PathPart::host);
      if (!follows_own && free != nullptr) raise(start, *free);
    } else if (free != nullptr) {
      // This replay leaves out the thread that handed over.
      start = free->plus(step.pause, PathPart::host);
    }
    return {start, start.plus(step.own, PathPart::calls)};
  }

  Time run(const Work& work, const Time& issued) {
    Time start;
    follow(work.in_stream, start);
    follow(work.after_legacy, start);
    follow(work.for_resources, start);
    if (work.after_issue) raise(start, issued.plus(*work.after_issue, PathPart::latency));
    Time end = start.plus(work.duration, work.is_kernel ? PathPart::kernels : PathPart::transfers);
    marker.ran(end, work);
    set(work.own, end);
    for (const Register index : work.extends) extend(index, end);
    raise(work_end_, end);
    return end;
  }

  void finish(const Step& step, const Time& end) {
    if (step.thread == model::unknown) return;
    if (step.join.to[0] != nowhere) join(step.join, end);
    extend(step.thread_free, end);
    extend(step.workers_free, end);
    raise(host_end_, end);
  }

 private:
  template <typename, typename, typename>
  friend class BasicReplay;

  static void raise(Time& time, const Time& other) {
    if (other.ns > time.ns) time = other;
  }

  void follow(const Edge& edge, Time& time) const {
    const Time* from = edge.from != nowhere ? registers_.find(edge.from) : nullptr;
    if (from != nullptr && from->ns + edge.lag > time.ns)
      time = from->plus(edge.lag, PathPart::latency);
  }

  void join(const Join& join, const Time& call_end) {
    Time joined = at(join.from[0]);
    raise(joined, at(join.from[1]));
    if (join.records) raise(joined, call_end);
    for (const Register index : join.to) join.records ? set(index, joined) : extend(index, joined);
  }

  void set(Register index, const Time& time) {
    if (index != nowhere) registers_.set(index, time);
  }

  void extend(Register index, const Time& time) {
    if (index == nowhere) return;
    const Time* held = registers_.find(index);
    if (time.ns > (held != nullptr ? held->ns : long_ago)) registers_.set(index, time);
  }

  Registers registers_;
  Time host_end_, work_end_;
};

using Replay = BasicReplay<PlainTime>;
using SpanReplay = BasicReplay<PlainTime, NoMarker, FewRegisters<PlainTime>>;

}  // namespace kernscope::analysis
