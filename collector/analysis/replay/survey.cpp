#include "analysis/replay/survey.hpp"

#include "analysis/replay/call_classes.hpp"

namespace kernscope::analysis {
namespace {

// Only a process's earliest threads can own workers, which keeps the cost of a call constant.
constexpr std::size_t max_owners = 8;
constexpr unsigned late_threads = 1U << max_owners;
constexpr std::size_t max_timed_events = 100'000;

class Surveyor final : public Analysis {
 public:
  Surveyor(const model::Recording& recording, Survey& survey)
      : catalog_(recording.catalog()),
        survey_(survey),
        classes_(call_classes(catalog_)),
        processes_(catalog_.processes.size()) {
    survey.thread_of_track.assign(catalog_.tracks.size(), model::unknown);
    // Blocks are in time order, so threads are numbered by their first event.
    std::map<std::pair<model::ProcessId, std::int64_t>, ThreadId> ids;
    for (const model::Block& block : recording.blocks()) {
      const model::Track& track = catalog_.tracks[block.track];
      if (track.lane == model::Lane::stream && block.base_correlation != 0)
        processes_[track.process].operations += block.count;
      if (!is_program_lane(track.lane)) continue;
      const auto [entry, added] =
          ids.try_emplace({track.process, track.thread}, survey.threads.size());
      survey.thread_of_track[block.track] = entry->second;
      if (added) add_thread(track);
    }
  }

  bool wants(model::Kind kind) const override {
    return kind == model::Kind::call || kind == model::Kind::overhead;
  }

  void add(const model::Event& event) override {
    const model::Label& label = catalog_.label(event);
    const model::Track& track = catalog_.track(event);
    if (label.kind == model::Kind::overhead) {
      return survey_.one_time_work.add_overhead(track, catalog_.strings[label.name], event);
    }
    const CallClass call_class = classes_[event.label];
    if (spool::starts_gpu_work(call_class))
      ++states_[survey_.thread_of_track[event.track]].launches;
    processes_[track.process].has_graphs |= call_class == CallClass::graph_launch;
    note_overlaps(survey_.thread_of_track[event.track], event);
    if (call_class == CallClass::elapsed_time && label.result == 0 && event.extra != 0 &&
        timed_pairs_ < max_timed_events) {
      timed_pairs_ += survey_.timed_events[{track.process, event.value}].insert(event.extra).second;
    }
  }

  void finish(Summary& /*summary*/) override {
    find_workers();
    weigh_launches();
  }

 private:
  void weigh_launches() {
    for (ThreadId id = 0; id < std::ssize(states_); ++id) {
      ProcessState& process = processes_[survey_.threads[id].process];
      process.launches += states_[id].launches;
      if (process.busiest == model::unknown ||
          states_[id].launches > states_[process.busiest].launches)
        process.busiest = id;
    }
    for (ThreadId id = 0; id < std::ssize(states_); ++id) {
      HostThread& thread = survey_.threads[id];
      const ProcessState& process = processes_[thread.process];
      if (states_[id].launches * 4 < states_[process.busiest].launches)
        thread.pacer = process.busiest;
      thread.launches_are_missing =
          !process.has_graphs && process.launches * 2 < process.operations;
    }
  }

  void find_workers() {
    for (std::size_t id = 0; id < states_.size(); ++id) {
      HostThread& thread = survey_.threads[id];
      thread.overlaps_others = states_[id].overlapped != 0;
      for (const ThreadId owner : processes_[thread.process].owners) {
        if (owner >= static_cast<ThreadId>(id)) break;
        if (survey_.threads[owner].owner != model::unknown ||
            (states_[id].overlapped & states_[owner].bit()) != 0) {
          continue;
        }
        // A thread that makes no call is no worker: its ranges may run alongside anything.
        if (states_[id].call_end != none) thread.owner = owner;
        break;
      }
    }
    std::vector<unsigned> workers_of(states_.size());
    for (std::size_t id = 0; id < states_.size(); ++id) {
      const ThreadId owner = survey_.threads[id].owner;
      if (owner != model::unknown) workers_of[owner] |= states_[id].bit();
    }
    for (std::size_t id = 0; id < states_.size(); ++id) {
      HostThread& thread = survey_.threads[id];
      thread.overlaps_fellows =
          thread.owner != model::unknown &&
          (states_[id].overlapped & (late_threads | workers_of[thread.owner])) != 0;
    }
  }

  static constexpr Ns none = INT64_MIN;

  struct ThreadState {
    Ns call_end = none;
    std::int64_t launches = 0;
    std::size_t group = 0;
    unsigned overlapped = 0, watched = 0;  // A bit for each group.

    unsigned bit() const { return 1U << group; }
  };
  /// One of a process's possible owners, or all its later threads.
  struct Group {
    ThreadId last_to_return = model::unknown;
    std::vector<ThreadId> watchers;  // Threads that have called since it last did.
  };
  struct ProcessState {
    std::int64_t launches = 0, operations = 0;
    bool has_graphs = false;
    ThreadId busiest = model::unknown;
    std::vector<ThreadId> owners;
    std::vector<Group> groups;
  };

  void add_thread(const model::Track& track) {
    ProcessState& process = processes_[track.process];
    ThreadState& state = states_.emplace_back();
    state.group = process.owners.size();
    process.groups.resize(state.group + 1);
    if (state.group < max_owners)
      process.owners.push_back(static_cast<ThreadId>(survey_.threads.size()));
    survey_.threads.push_back({track.process, track.thread});
  }

  // It goes by groups, since thousands of threads may be in a call at once.
  void note_overlaps(ThreadId id, const model::Event& call) {
    const auto is_other_in_call = [&](ThreadId other) {
      return other != id && other != model::unknown && states_[other].call_end > call.start;
    };
    ThreadState& self = states_[id];
    std::vector<Group>& groups = processes_[survey_.threads[id].process].groups;
    Group& own = groups[self.group];
    for (const ThreadId other : own.watchers) {
      states_[other].watched &= ~self.bit();
      if (is_other_in_call(other)) states_[other].overlapped |= self.bit();
    }
    own.watchers.clear();
    unsigned bit = 1;
    for (Group& group : groups) {
      if (is_other_in_call(group.last_to_return)) self.overlapped |= bit;
      if (((self.overlapped | self.watched) & bit) == 0) group.watchers.push_back(id);
      self.watched |= bit;
      bit <<= 1;
    }
    self.call_end = std::max(self.call_end, call.end);
    if (own.last_to_return == model::unknown ||
        self.call_end > states_[own.last_to_return].call_end)
      own.last_to_return = id;
  }

  const model::Catalog& catalog_;
  Survey& survey_;
  std::vector<CallClass> classes_;
  std::vector<ThreadState> states_;
  std::vector<ProcessState> processes_;
  std::size_t timed_pairs_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> surveyor(const model::Recording& recording, Survey& survey) {
  return std::make_unique<Surveyor>(recording, survey);
}

}  // namespace kernscope::analysis
