#pragma once

#include <unordered_map>

#include "record/destination.hpp"
#include "record/records.hpp"

namespace kernscope::record {

/// Turns one process's NVTX records into ranges and marks.
class RangeDecoder {
 public:
  struct OpenRange {
    model::Event event;
    std::uint8_t domain = 0, depth = 0;
  };

  struct Thread {
    std::int32_t id = 0;
    spool::Tick last_edge = 0;  // Of its last push or pop.
    std::optional<model::TrackId> track;
    std::vector<OpenRange> pushed;  // Of all domains.
  };

  RangeDecoder(Destination& destination, model::ProcessId process)
      : destination_(destination), process_(process) {}

  void decode(const RawRecord& record, Slots& slots, Thread& thread);

  // What is still open when a thread or the process ends is kept, and marked as unfinished.
  void end_thread(Thread& thread, model::Ns time);
  void end_process(model::Ns time);

  /// The start/end ranges that have not ended.
  std::vector<model::Event> started() const;

  void keep(Archive& archive);

 private:
  model::Event begin(const spool::Stamp& stamp, Slots& slots, Thread& thread);
  void push(const spool::Stamp& stamp, Slots& slots, Thread& thread);
  void pop(const spool::Head& head, spool::Tick tick, Thread& thread);
  void meet(std::uint64_t id, const model::Event& edge, bool is_start);
  void add_unfinished(model::Event event, model::Ns time);

  Destination& destination_;
  model::ProcessId process_;
  // Threads are read one after another, so an end can come before its start.
  std::unordered_map<std::uint64_t, model::Event> starts_, ends_;
};

}  // namespace kernscope::record
