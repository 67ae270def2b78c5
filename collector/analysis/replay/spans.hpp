#pragma once

#include <memory>

#include "analysis/replay/replay.hpp"

namespace kernscope::analysis {

/// What a stretch of one thread did: a range, or the time between two reads of a clock.
struct SpanResult {
  SpanTimes times;
  Load load;
  std::int64_t waits = 0;
  Ns work_start = INT64_MAX, work_end = long_ago;  // Of the operations that it owns, as recorded.
  std::int32_t loop = model::unknown;

  // The call that was most shortened by an idle device, and its longest kernel.
  struct Greatest {
    Ns amount = 0;
    model::LabelId label = 0;
    void offer(Greatest other) { *this = other.amount > amount ? other : *this; }
  };
  Greatest inheritor, kernel;
  model::DeviceId work_device = model::unknown, synchronized_device = model::unknown;
};

/// Replays each open span alone on an idle device, with the calls of its thread and its workers.
class Spans {
 public:
  struct Span;
  struct Closer {
    Spans* spans;
    void operator()(Span* span) const { spans->discard(span); }
  };
  using Handle = std::unique_ptr<Span, Closer>;

  Spans(const model::Catalog& catalog, const Survey& survey);
  ~Spans();

  Handle open(ThreadId thread, Ns time);
  void add(const Step& step);

  /// As if it ended at this time. It stays open.
  SpanResult measure(const Span& span, Ns time) const;

 private:
  struct Counters {
    std::int64_t launches = 0, unrecorded = 0, waits = 0;
    Ns gpu = 0;
    Stages stages;
  };
  struct Thread {
    Counters counters;
    std::vector<Span*> replayed;
  };

  void discard(Span* span);
  void add_to(Thread& thread, const Step& step);
  void replay(Span& span, const Step& step) const;

  const model::Catalog& catalog_;
  const Survey& survey_;
  std::vector<Thread> threads_;
  std::vector<std::unique_ptr<Span>> spare_;
};

}  // namespace kernscope::analysis
