#pragma once

#include "analysis/replay/set_up_calls.hpp"
#include "analysis/replay/work_edges.hpp"

namespace kernscope::analysis {

/// Turns linked calls into steps, by replaying the recording as it was.
class Graph {
 public:
  Graph(const model::Recording& recording, const Survey& survey);

  // A step lasts until the next of these.
  Step& add_call(const model::Event& call, Operation* linked);
  Step& add_unlaunched(Operation& operation);

  const Replay& recorded() const { return recorded_; }
  const OneTimeWork::Stretches& one_time_work(ThreadId thread) const {
    return threads_[thread].one_time;
  }

  /// How much of a span went on set-up by the thread or its workers, with no work of theirs on the
  /// GPU to hide it. The span's calls must have been added.
  Ns set_up_delay(ThreadId thread, Ns start, Ns end) const;

 private:
  struct Thread {
    Register free = nowhere, workers_free = nowhere, work = nowhere, last_event = nowhere;
    StreamQueue* last_stream = nullptr;
    OneTimeWork::Stretches one_time;
    OneTimeWork::Stretches delays;  // For `set_up_delay`, up to its last call.
    int polls = 0;                  // Since its last other call.
    Ns first_poll = 0, last_poll = 0;
  };

  Ns idle_from(const Thread& thread) const;
  void begin_step();
  void gather(Operation* linked);
  StreamQueue* find_stream();
  Register find_event(bool add);
  Register find_target(StreamQueue* stream);
  bool waits_for_own_work() const;
  Ns skip_polls(Thread& thread);
  void set_arrival(Thread& thread, Ns start);
  void set_wait(Register target, Ns start, const StreamQueue* stream);
  void add_work(StreamQueue* stream, Ns issued);
  void set_join(const StreamQueue* stream);

  const model::Catalog& catalog_;
  const Survey& survey_;
  std::vector<CallClass> classes_;
  Replay recorded_;
  Queues queues_;
  WorkEdges work_edges_;
  SetUpCalls set_up_;
  std::vector<Thread> threads_;
  Register latest_thread_ = origin;
  std::vector<Ns> usual_cost_;  // By name: of the last such call that waited for nothing.
  Ns usual_wake_ = 0;

  Step step_;
  model::ProcessId process_ = 0;
  std::vector<Operation*> operations_;
  const model::Event* detail_ = nullptr;
};

}  // namespace kernscope::analysis
