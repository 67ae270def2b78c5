// What the entries of packed strips carry besides their times. Each kind lists its fields once,
// for both directions; `time` is for a field that lies near the entry's start.
#pragma once

#include "analysis/explanation.hpp"
#include "model/catalog.hpp"
#include "model/zoom.hpp"

namespace kernscope::timeline {

/// The rest of a range, a mark or an operator.
struct Nested {
  model::LabelId label = 0;
  std::int64_t value = 0, extra = 0;

  void fields(auto&& number, auto&& /*time*/) { number(label), number(value), number(extra); }
};

struct GapPart {
  model::Window whole;
  std::int64_t call = model::unknown;    // A label: of the call that the thread was in,
  std::int64_t launch = model::unknown;  // of the launch that ended the gap,
  model::LabelId next = 0;               // and of its operation.
  std::int32_t node = model::unknown;

  void fields(auto&& number, auto&& time) {
    time(whole.start), time(whole.end), number(call), number(launch), number(next), number(node);
  }
};

/// A call of a phase, or a reading of a stopwatch.
struct Timed {
  model::Event range;      // A reading has only the times.
  std::int32_t index = 0;  // A phase's node, or one of Summary::timers.
  model::Window work;      // Without any, it ends before it starts.
  analysis::SpanTimes times;
  model::Ns startup = 0;

  void fields(auto&& number, auto&& time) {
    time(range.start), time(range.end), number(range.label), number(range.track);
    number(range.extra), number(index), time(work.start), time(work.end), number(startup);
    number(times.launches), number(times.unrecorded), number(times.gpu);
    number(times.inherited_wait), number(times.synchronized);
    times.calls = 1, times.host = range.duration();
    if (times.gpu == 0) return;
    for (model::Ns& stage : times.stages.times) number(stage);
  }
};

/// The result lasts until the packer is used again.
template <typename Payload>
std::string_view pack(Payload payload, model::Ns start, model::Packer& packer) {
  packer.bytes.clear();
  payload.fields([&](std::int64_t number) { packer.add_near(number, 0); },
                 [&](model::Ns time) { packer.add_near(time, start); });
  return packer.bytes;
}

template <typename Payload>
Payload unpack(std::string_view packed, model::Ns start) {
  model::Unpacker bytes(packed);
  Payload payload;
  payload.fields(
      [&]<typename Number>(Number& number) { number = static_cast<Number>(bytes.next_near(0)); },
      [&](model::Ns& time) { time = bytes.next_near(start); });
  return payload;
}

}  // namespace kernscope::timeline
