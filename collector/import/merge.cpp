#include <algorithm>
#include <array>
#include <map>

#include "import/clocks/axis.hpp"
#include "import/import.hpp"
#include "import/merged_notices.hpp"
#include "model/limits.hpp"
#include "support/error.hpp"

namespace kernscope::import {
namespace {

using model::Ns;

// Linux has no pid this large, so the true one can still be read in the last digits.
constexpr std::int64_t pid_step = 10'000'000;

// Adds one recording's catalog to the builder, and knows what each of its ids has become.
class Translation {
 public:
  Translation(const model::Catalog& from, model::Builder& builder)
      : first_process_(static_cast<model::ProcessId>(builder.catalog().processes.size())) {
    for (const model::Process& process : from.processes) builder.add_process(process);
    for (const model::Device& gpu : from.devices) devices_.push_back(builder.add_device(gpu));
    sites_ = add_sites(from, builder);
    for (model::Label label : from.labels) {
      is_sample_.push_back(label.kind == model::Kind::sample);
      label.site = sites_[label.site];
      label.name = builder.string(from.strings[label.name]);
      label.domain = builder.string(from.strings[label.domain]);
      label.source_device = device(label.source_device);
      label.target_device = device(label.target_device);
      labels_.push_back(builder.label(label));
    }
    for (model::Track track : from.tracks) {
      track.process += first_process_;
      track.device = device(track.device);
      tracks_.push_back(builder.track(track));
    }
    add_process_details(from, builder);
  }

  void apply(model::Event& event) const {
    if (is_sample_[event.label]) {
      event.value = event.value >= 0 && event.value < std::ssize(sites_) ? sites_[event.value] : 0;
    }
    event.label = labels_[event.label];
    event.track = tracks_[event.track];
  }

 private:
  model::DeviceId device(model::DeviceId id) const {
    return id == model::unknown ? id : devices_[id];
  }

  // A caller comes before the sites that it calls.
  static std::vector<model::SiteId> add_sites(const model::Catalog& from, model::Builder& builder) {
    std::vector<model::SiteId> ids;
    for (model::Site site : from.sites) {
      site.file = builder.string(from.strings[site.file]);
      site.function = builder.string(from.strings[site.function]);
      if (site.caller != 0) site.caller = ids[site.caller];
      ids.push_back(builder.site(site));
    }
    return ids;
  }

  void add_process_details(const model::Catalog& from, model::Builder& builder) const {
    for (const model::Thread& thread : from.threads) {
      builder.name_thread(thread.process + first_process_, thread.thread, thread.name);
    }
    for (model::Context context : from.contexts) {
      context.process += first_process_;
      context.device = device(context.device);
      builder.context(context.process, context.context) = context;
    }
    for (model::Stream stream : from.streams) {
      stream.process += first_process_;
      builder.stream(stream.process, stream.context, stream.stream) = stream;
    }
  }

  model::ProcessId first_process_;
  std::vector<model::DeviceId> devices_;
  std::vector<model::SiteId> sites_;
  std::vector<model::LabelId> labels_;
  std::vector<bool> is_sample_;  // By label. Such an event's value is a site.
  std::vector<model::TrackId> tracks_;
};

// The distinct values of a field, in the order of the recordings.
std::string joined(std::span<const model::Recording> recordings, std::string model::Run::*field) {
  std::vector<std::string_view> seen;
  std::string text;
  for (const model::Recording& recording : recordings) {
    const std::string& value = recording.catalog().run.*field;
    if (value.empty() || std::find(seen.begin(), seen.end(), value) != seen.end()) continue;
    seen.push_back(value);
    text.append(text.empty() ? "" : ", ").append(value);
  }
  return text;
}

model::Run merged_run(std::span<const model::Recording> recordings, const Axis& axis) {
  model::Run run{.source = joined(recordings, &model::Run::source),
                 .command = joined(recordings, &model::Run::command),
                 .host = joined(recordings, &model::Run::host),
                 .ending = merged_ending(recordings),
                 .origin_unix_ns = axis.origin_unix_ns};
  for (std::size_t file = 0; file < recordings.size(); ++file) {
    const model::Run& part = recordings[file].catalog().run;
    run.end = std::max(run.end, part.end + axis.shifts[file]);
    run.dropped += std::clamp<std::int64_t>(part.dropped, 0, model::max_total - run.dropped);
    run.millicpus = std::max(run.millicpus, part.millicpus);
    run.simulated |= part.simulated;
    run.finished &= part.finished;
  }
  return run;
}

// Capture was on whenever it was on in any recording.
std::vector<model::Window> merged_windows(std::span<const model::Recording> recordings,
                                          const Axis& axis) {
  std::vector<model::Window> all, merged;
  bool any_windows = false;
  for (std::size_t file = 0; file < recordings.size(); ++file) {
    const model::Catalog& part = recordings[file].catalog();
    const Ns shift = axis.shifts[file];
    any_windows |= !part.windows.empty();
    if (part.windows.empty()) all.push_back({part.run.start + shift, part.run.end + shift});
    for (const auto [start, end] : part.windows) {
      all.push_back({model::checked_time(start) + shift, model::checked_time(end) + shift});
    }
  }
  if (!any_windows) return merged;
  std::ranges::sort(all, {}, &model::Window::start);
  for (const model::Window& window : all) {
    if (merged.empty() || window.start > merged.back().end) merged.push_back(window);
    merged.back().end = std::max(merged.back().end, window.end);
  }
  return merged;
}

// Hosts and containers give out the same pids, but queries and exports tell processes apart by
// them.
void separate_pids(std::span<const model::Recording> recordings, model::Catalog& catalog) {
  std::map<std::int64_t, const model::Recording*> owners;
  auto process = catalog.processes.begin();
  for (const model::Recording& recording : recordings) {
    for (const auto last = process + std::ssize(recording.catalog().processes); process != last;
         ++process) {
      while (owners.emplace(process->pid, &recording).first->second != &recording &&
             process->pid < model::max_total) {
        process->pid += pid_step;
      }
    }
  }
}

// A wildcard easily takes in both the ranks' files and what was merged from them. No two processes
// agree in all of this, to the nanosecond.
void refuse_repeated_processes(std::span<const model::Recording> recordings) {
  struct Extent {
    std::int64_t events = 0;
    Ns start = INT64_MAX, end = INT64_MIN;
  };
  std::map<std::array<std::int64_t, 5>, std::size_t> holders;
  for (std::size_t file = 0; file < recordings.size(); ++file) {
    const model::Catalog& catalog = recordings[file].catalog();
    if (catalog.run.origin_unix_ns + catalog.run.start < model::least_unix_time) continue;
    std::map<model::ProcessId, Extent> extents;
    for (const model::Block& block : recordings[file].blocks()) {
      Extent& extent = extents[catalog.tracks[block.track].process];
      extent = {extent.events + block.count, std::min(extent.start, block.first_start),
                std::max(extent.end, block.last_end)};
    }
    for (const auto& [id, extent] : extents) {
      const model::Process& process = catalog.processes[id];
      const std::int64_t pid = process.pid % pid_step;
      // Aligning clocks moves a process, so its start counts only where little else tells.
      const Ns start = extent.events < 100 ? catalog.run.origin_unix_ns + extent.start : 0;
      const std::size_t first =
          holders
              .try_emplace({pid, process.rank, extent.events, extent.end - extent.start, start},
                           file)
              .first->second;
      if (first == file) continue;
      fail(
          "files {} and {} both hold the same run of process {}, which would count twice: leave "
          "one out",
          first + 1, file + 1, pid);
    }
  }
}

void merge_descriptions(std::span<const model::Recording> recordings, const Axis& axis,
                        model::Catalog& catalog) {
  catalog.run = merged_run(recordings, axis);
  catalog.windows = merged_windows(recordings, axis);
  catalog.notices = merged_notices(recordings);
  catalog.job = merged_job(recordings);
  for (const model::Recording& recording : recordings) {
    const std::vector<model::Conditions>& conditions = recording.catalog().conditions;
    catalog.conditions.insert(catalog.conditions.end(), conditions.begin(), conditions.end());
  }
  for (const model::Notice& notice : axis.notices) catalog.set_notice(notice);
}

}  // namespace

void merge(std::span<const model::Recording> recordings, model::Builder& builder,
           const Progress& progress) {
  const Axis axis = align(recordings);
  refuse_repeated_processes(recordings);
  merge_descriptions(recordings, axis, builder.catalog());

  double blocks = 0, done = 0;
  for (const model::Recording& recording : recordings) {
    blocks += static_cast<double>(recording.blocks().size());
  }
  model::TotalsGuard guard;
  std::vector<model::Event> events;
  for (const model::Recording& recording : recordings) {
    const model::Catalog& from = recording.catalog();
    const Translation translation(from, builder);
    const Ns shift = axis.shifts[&recording - recordings.data()];
    for (const model::Block& block : recording.blocks()) {
      recording.read(block, events);
      for (model::Event& event : events) {
        guard.add(event, from.label(event).kind);
        event.start += shift;
        event.end += shift;
        translation.apply(event);
        builder.add(event);
      }
      progress(++done / blocks);
    }
  }
  model::TotalsGuard::check_span(builder.catalog());
  separate_pids(recordings, builder.catalog());
}

}  // namespace kernscope::import
