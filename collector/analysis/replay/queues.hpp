// The streams, events and devices of the dependency graph, and their registers.
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "analysis/replay/replay.hpp"

namespace kernscope::analysis {

/// CUDA documents no limit; this is the depth at which launches are seen to block.
inline constexpr std::size_t launch_queue_depth = 1024;

struct StreamQueue {
  model::DeviceId device = model::unknown;
  std::int32_t context = 0;

  Register tail = nowhere;
  Register with_blocking = nowhere;  // The context's legacy and blocking streams, if it is of them.
  Register legacy = nowhere;         // The tail of the legacy stream, if that holds this one up.
  bool is_legacy = false;
  std::deque<Register> recent;  // The ends of its last operations, oldest first.

  /// What new work in it, or a wait for it, must follow.
  Register drained() const { return is_legacy ? with_blocking : tail; }

  /// How many of the recent operations had ended by then.
  std::size_t ended_by(Ns time, const Replay& recorded) const {
    return std::partition_point(recent.begin(), recent.end(),
                                [&](Register end) { return recorded.at(end).ns <= time; }) -
           recent.begin();
  }
};

class Queues {
 public:
  explicit Queues(const model::Catalog& catalog);

  Register new_register() { return next_register_++; }

  StreamQueue& stream(model::ProcessId process, std::int32_t context, std::int32_t stream);
  StreamQueue& stream_of(model::TrackId track);

  /// A register for the end of the stream's next operation.
  Register enqueue(StreamQueue& stream);

  /// Holds the end of all that a process has given a device.
  Register device(model::ProcessId process, model::DeviceId device);
  model::DeviceId device_of_context(model::ProcessId process, std::int32_t context) const;

  /// `nowhere` for an event that was never recorded, unless `add` is set.
  Register event(model::ProcessId process, std::int64_t handle, bool add);

 private:
  using Pair = std::pair<model::ProcessId, std::int64_t>;
  struct Context {
    model::DeviceId device = model::unknown;
    std::int32_t default_stream = model::unknown;
    Register legacy = nowhere, with_blocking = nowhere;
  };
  using StreamKey = std::tuple<model::ProcessId, std::int32_t, std::int32_t>;

  const model::Catalog& catalog_;
  Register next_register_ = origin + 1;
  std::map<StreamKey, StreamQueue> streams_;
  std::map<StreamKey, model::StreamKind> kinds_;
  std::vector<StreamQueue*> by_track_;
  std::map<Pair, Context> contexts_;
  std::map<Pair, Register> devices_, events_;
  std::deque<Pair> event_order_;
};

}  // namespace kernscope::analysis
