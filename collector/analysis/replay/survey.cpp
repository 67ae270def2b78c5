#include "analysis/replay/survey.hpp"

#include "analysis/replay/call_classes.hpp"

namespace kernscope::analysis {
namespace {

// Only a process's earliest threads can own workers, which keeps the cost of a call constant.
constexpr std::size_t max_owners = 8;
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
      thread.overlaps_others =
          states_[id].overlapped_late_thread || states_[id].overlapped_owners != 0;
      for (const ThreadId owner : processes_[thread.process].owners) {
        if (owner >= static_cast<ThreadId>(id)) break;
        if (survey_.threads[owner].owner != model::unknown ||
            (states_[id].overlapped_owners & states_[owner].owner_bit) != 0) {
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
      if (owner != model::unknown) workers_of[owner] |= states_[id].owner_bit;
    }
    for (std::size_t id = 0; id < states_.size(); ++id) {
      HostThread& thread = survey_.threads[id];
      thread.overlaps_fellows = thread.owner != model::unknown &&
                                (states_[id].overlapped_late_thread ||
                                 (states_[id].overlapped_owners & workers_of[thread.owner]) != 0);
    }
  }

  static constexpr Ns none = INT64_MIN;

  struct ThreadState {
    Ns call_end = none;
    std::int64_t launches = 0;
    unsigned owner_bit = 0, overlapped_owners = 0;
    bool overlapped_late_thread = false;  // One that has no bit.
  };
  struct ProcessState {
    std::int64_t launches = 0, operations = 0;
    bool has_graphs = false;
    ThreadId busiest = model::unknown;
    std::vector<ThreadId> owners;
    std::vector<ThreadId> in_call;  // May still list some that have left theirs.
  };

  void add_thread(const model::Track& track) {
    std::vector<ThreadId>& owners = processes_[track.process].owners;
    ThreadState& state = states_.emplace_back();
    if (owners.size() < max_owners) {
      state.owner_bit = 1U << owners.size();
      owners.push_back(static_cast<ThreadId>(survey_.threads.size()));
    }
    survey_.threads.push_back({track.process, track.thread});
  }

  void note_overlaps(ThreadId id, const model::Event& call) {
    ThreadState& self = states_[id];
    std::vector<ThreadId>& in_call = processes_[survey_.threads[id].process].in_call;
    std::erase_if(in_call, [&](ThreadId other) {
      return other == id || states_[other].call_end <= call.start;
    });
    for (const ThreadId other_id : in_call) {
      ThreadState& other = states_[other_id];
      self.overlapped_late_thread |= other.owner_bit == 0;
      other.overlapped_late_thread |= self.owner_bit == 0;
      self.overlapped_owners |= other.owner_bit;
      other.overlapped_owners |= self.owner_bit;
    }
    self.call_end = std::max(self.call_end, call.end);
    in_call.push_back(id);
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
