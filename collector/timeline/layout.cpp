#include <fmt/core.h>

#include <set>

#include "analysis/replay/call_classes.hpp"
#include "timeline/contents.hpp"

namespace kernscope::timeline {
namespace {

using model::Lane;
using model::TrackId;

class Layout {
 public:
  explicit Layout(Contents& contents) : contents_(contents) {
    for (const model::Thread& thread : catalog_.threads)
      thread_names_[{thread.process, thread.thread}] = thread.name;
    for (const model::Stream& stream : catalog_.streams) {
      const bool is_default = stream.name.empty() && stream.kind == model::StreamKind::legacy;
      stream_names_[{stream.process, stream.context, stream.stream}] =
          is_default ? "default" : stream.name;
    }
    for (const model::Context& context : catalog_.contexts) {
      std::string& name = stream_names_[{context.process, context.context, context.default_stream}];
      if (name.empty()) name = "default";
    }
    for (TrackId id = 0; id < contents.tracks.size(); ++id) {
      if (contents.tracks[id]) sort_in(id);
    }
  }

  void add_all() {
    for (auto& [number, device] : devices_) add_device(device);
    for (auto& [process, threads] : processes_) add_process(process, threads);
  }

 private:
  struct Device {
    model::DeviceId id = model::unknown;
    std::vector<TrackId> streams, paging;
  };
  struct Thread {
    std::int64_t id = 0, calls = 0, events = 0;
    std::map<Lane, TrackId> tracks;
  };

  const Glance& whole(TrackId track) const { return contents_.tracks[track]->whole(); }

  void sort_in(TrackId id) {
    const model::Track& track = catalog_.tracks[id];
    if (track.lane == Lane::stream || track.lane == Lane::paging) {
      // Paging that names no device is the only one's, if there is only one.
      const model::DeviceId on = catalog_.devices.size() == 1 ? 0 : track.device;
      Device& device = devices_[on != model::unknown ? catalog_.devices[on].number : INT64_MAX];
      device.id = on;
      (track.lane == Lane::stream ? device.streams : device.paging).push_back(id);
      return;
    }
    Thread& thread = processes_[track.process][track.thread];
    thread.id = track.thread;
    thread.tracks.try_emplace(track.lane, id);
    thread.events += whole(id).count;
    if (track.lane == Lane::calls) thread.calls += whole(id).count;
  }

  void add_row(RowKind kind, const std::string& name, const std::string& key, Source source) {
    if (source.levels.empty() || source.levels.front().empty()) return;
    Group& group = contents_.groups.back();
    group.rows.push_back(static_cast<RowId>(contents_.rows.size()));
    contents_.rows.push_back(
        {kind, name, group.key + "/" + key, static_cast<std::int32_t>(source.levels.size())});
    contents_.sources.push_back(std::move(source));
  }

  void add_track(TrackId track, const std::string& name, const std::string& key) {
    const Lane lane = catalog_.tracks[track].lane;
    const bool is_nested = nests(lane) && contents_.nested;
    contents_.row_of_track[track] = static_cast<RowId>(contents_.rows.size());
    contents_.groups.back().events += whole(track).count;
    add_row(*row_kind_of(lane), name, key,
            {is_nested ? contents_.nested->at(track) : std::vector<Level>{level_of({track})},
             !is_nested, track, catalog_.tracks[track].device});
  }

  Level level_of(const std::vector<TrackId>& tracks) const {
    Level level;
    for (const TrackId track : tracks) level.push_back(contents_.tracks[track]);
    return level;
  }

  std::string device_name(model::DeviceId id) const {
    if (id == model::unknown) return "Unknown GPU";
    const model::Device& device = catalog_.devices[id];
    const std::string gpu =
        device.number != model::unknown ? fmt::format("GPU {}", device.number) : "GPU";
    return device.name.empty() ? gpu : gpu + ": " + device.name;
  }

  void add_device(Device& device) {
    contents_.groups.push_back({.name = device_name(device.id),
                                .key = fmt::format("device {}", device.id),
                                .is_device = true});
    const bool is_explained = contents_.explanation && device.id != model::unknown;
    const Explanation::Device none;
    const auto& added = is_explained ? contents_.explanation->devices[device.id] : none;
    const auto add = [&](RowKind kind, const char* name, std::vector<Level> levels,
                         bool is_recorded = false) {
      add_row(kind, name, name, {std::move(levels), is_recorded, 0, device.id});
    };
    add(RowKind::utilisation, "busy", {added.busy ? Level{added.busy} : level_of(device.streams)},
        !added.busy);
    Level gaps(added.gaps.begin(), added.gaps.end());
    std::erase(gaps, nullptr);
    add(RowKind::gaps, "gaps", {gaps});
    add(RowKind::projected_phases, "phases", added.projected);
    add_streams(device.streams);
    add(RowKind::paging, "paging", {level_of(device.paging)}, true);
    for (const TrackId track : device.paging) contents_.groups.back().events += whole(track).count;
    if (added.memory) add(RowKind::memory, "memory", {Level{added.memory}});
    if (added.tensors) add(RowKind::memory, "tensors", {Level{added.tensors}});
  }

  void add_streams(std::vector<TrackId>& streams) {
    std::ranges::stable_sort(streams, std::greater(), [&](TrackId id) { return whole(id).busy; });
    std::map<model::ProcessId, std::set<std::int32_t>> contexts;
    for (const TrackId id : streams) {
      const model::Track& track = catalog_.tracks[id];
      // Sources put migrations on stream 0 of no real context.
      if (track.stream > 0) contexts[track.process].insert(track.context);
    }
    const bool has_processes = contexts.size() > 1;
    for (const TrackId id : streams) {
      const model::Track& track = catalog_.tracks[id];
      std::string name =
          track.stream != model::unknown ? fmt::format("stream {}", track.stream) : "stream";
      const std::string& given = stream_names_[{track.process, track.context, track.stream}];
      if (!given.empty()) name += " (" + given + ")";
      if (analysis::is_migration(catalog_.labels[whole(id).tag]) && track.stream <= 0)
        name = "migrations";
      if (contexts[track.process].size() > 1) name += fmt::format(", context {}", track.context);
      if (has_processes) name += fmt::format(", pid {}", catalog_.processes[track.process].pid);
      add_track(id, name, fmt::format("track {}", id));
    }
  }

  void add_process(model::ProcessId id, const std::map<std::int64_t, Thread>& by_id) {
    const model::Process& process = catalog_.processes[id];
    Group group{.name = process.name.empty()
                            ? fmt::format("pid {}", process.pid)
                            : fmt::format("{} (pid {})", process.name, process.pid),
                .key = fmt::format("process {}", id)};
    if (process.rank != model::unknown) group.name += fmt::format(", rank {}", process.rank);
    std::vector<const Thread*> threads;
    for (const auto& [number, thread] : by_id) {
      threads.push_back(&thread);
      group.events += thread.events;
    }
    contents_.groups.push_back(std::move(group));
    std::ranges::stable_sort(threads, std::greater(), [](const Thread* thread) {
      return std::pair(thread->calls, thread->events);
    });
    std::vector<TrackId> bystanders;
    for (const Thread* thread : threads) {
      if (thread->tracks.size() == 1 && thread->tracks.contains(Lane::overhead)) {
        bystanders.push_back(thread->tracks.begin()->second);
      } else {
        add_thread(id, *thread);
      }
    }
    add_bystanders(id, bystanders);
  }

  // A profiler has many threads of its own, and notes its overhead on each.
  void add_bystanders(model::ProcessId process, const std::vector<TrackId>& overheads) {
    if (overheads.empty()) return;
    contents_.groups.push_back({.name = "other threads",
                                .key = fmt::format("process {}/other threads", process),
                                .depth = 1});
    for (const TrackId track : overheads) contents_.groups.back().events += whole(track).count;
    add_row(RowKind::overhead, "overhead", "overhead", {{level_of(overheads)}, true});
  }

  std::string thread_name(model::ProcessId process, std::int64_t thread) {
    if (thread == model::unknown) return "no particular thread";
    const std::string& given = thread_names_[{process, thread}];
    const std::string number = std::to_string(thread);
    if (given.find(number) != std::string::npos) return given;
    if (thread == catalog_.processes[process].pid && given.empty()) return "main thread";
    return given.empty() ? "thread " + number : fmt::format("{} (thread {})", given, thread);
  }

  void add_thread(model::ProcessId process, const Thread& thread) {
    contents_.groups.push_back({.name = thread_name(process, thread.id),
                                .key = fmt::format("process {}/thread {}", process, thread.id),
                                .depth = 1});
    const auto add = [&](Lane lane, const char* name) {
      const auto track = thread.tracks.find(lane);
      if (track != thread.tracks.end()) add_track(track->second, name, name);
    };
    add(Lane::ranges, "phases");
    if (const Explanation::Thread* added = contents_.thread_of(thread.tracks.begin()->second))
      add_row(RowKind::stopwatches, "stopwatches", "stopwatches", {added->stopwatches});
    add(Lane::framework, "operators");
    add(Lane::calls, "CUDA calls");
    add(Lane::overhead, "overhead");
  }

  Contents& contents_;
  const model::Catalog& catalog_ = contents_.catalog();
  std::map<ThreadKey, std::string> thread_names_;
  std::map<std::array<std::int32_t, 3>, std::string> stream_names_;
  std::map<std::int64_t, Device> devices_;  // By number.
  std::map<model::ProcessId, std::map<std::int64_t, Thread>> processes_;
};

}  // namespace

void lay_out(Contents& contents) {
  contents.groups.clear();
  contents.rows.clear();
  contents.sources.clear();
  contents.row_of_track.assign(contents.tracks.size(), model::unknown);
  Layout(contents).add_all();
}

}  // namespace kernscope::timeline
