#include "analysis/time/gap_causes.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_stretches = 8192;  // For each thread.

}  // namespace

GapCauses::GapCauses(const model::Recording& recording, const Survey& survey, const Graph& graph,
                     PhaseTree& phases, PhaseTree& operators, std::vector<RunPart>& parts)
    : catalog_(recording.catalog()),
      survey_(survey),
      graph_(graph),
      phases_(phases),
      operators_(operators),
      parts_(parts),
      captured_(catalog_.windows),
      threads_(survey.threads.size()),
      devices_(catalog_.devices.size()),
      devices_of_process_(catalog_.processes.size()),
      host_code_(recording, survey) {
  for (const model::Block& block : recording.blocks()) {
    const model::Track& track = catalog_.tracks[block.track];
    if (track.lane != model::Lane::stream) continue;
    devices_[track.device].last_end = std::max(devices_[track.device].last_end, block.last_end);
    std::vector<model::DeviceId>& used = devices_of_process_[track.process];
    if (std::find(used.begin(), used.end(), track.device) == used.end())
      used.push_back(track.device);
  }
}

GapCauses::Blame GapCauses::blame_here(ThreadId thread, Cause cause, model::LabelId call) const {
  return {cause, call, phases_.current(thread), operators_.current(thread)};
}

Cause GapCauses::cause_of(const Step& step) const {
  if (manages_memory(step.call_class)) return Cause::alloc;
  if (step.call_class == CallClass::copy)
    return is_async_call(catalog_, step.call) ? Cause::api : Cause::sync;
  return spool::is_wait(step.call_class) || is_query(step.call_class) ? Cause::sync : Cause::api;
}

void GapCauses::add(const Step& step) {
  if (step.thread == model::unknown) return;
  extend(step.thread, step.call.start, blame_here(step.thread, Cause::host, no_label));
  extend(step.thread, step.call.end, blame_here(step.thread, cause_of(step), step.call.label));
}

void GapCauses::note_boundary(const model::Event& range, Ns time) {
  const ThreadId thread = survey_.thread_of_track[range.track];
  extend(thread, time, blame_here(thread, Cause::host, no_label));
}

void GapCauses::extend(ThreadId id, Ns end, const Blame& blame) {
  Thread& thread = threads_[id];
  if (end <= thread.reached || devices_of_process_[survey_.threads[id].process].empty()) return;
  thread.stretches.push_back({std::exchange(thread.reached, end), end, blame});
  if (thread.stretches.size() >= thread.prune_at) prune(id);
}

// Drops what no gap can reach any more. If one device idles through very many calls, the older half
// of them is summed up for it instead, so that memory stays flat.
void GapCauses::prune(ThreadId id) {
  Thread& thread = threads_[id];
  std::vector<Stretch>& stretches = thread.stretches;
  const std::size_t foldable = stretches.size() >= max_stretches ? stretches.size() / 2 : 0;
  // A device that has not started has no gap before the last of these began.
  Ns needed_from = stretches.back().start;
  for (const model::DeviceId device_id : devices_of_process_[survey_.threads[id].process]) {
    const Device& device = devices_[device_id];
    if (device.busy_until == long_ago || device.busy_until >= device.last_end) continue;
    needed_from = std::min(needed_from, device.busy_until);
    if (foldable == 0) continue;
    Folded& folded = thread.folded[device_id];
    if (folded.gap_start != device.busy_until)
      folded = {.gap_start = device.busy_until, .finds = {device_id, device.busy_until}};
    for (std::size_t index = 0; index < foldable; ++index) {
      const Stretch& stretch = stretches[index];
      split(id, std::max(stretch.start, device.busy_until), stretch.end, stretch.blame,
            folded.finds, [&](const Blame& blame, Ns time) { folded.times[blame] += time; });
      folded.until = stretch.end;
    }
  }
  stretches.erase(
      stretches.begin(),
      std::find_if(stretches.begin() + static_cast<std::ptrdiff_t>(foldable), stretches.end(),
                   [&](const Stretch& stretch) { return stretch.end > needed_from; }));
  thread.prune_at = std::clamp<std::size_t>(2 * stretches.size(), 64, max_stretches);
}

void GapCauses::split(ThreadId thread, Ns start, Ns end, Blame blame, HostTally::Finds& finds,
                      auto&& visit) {
  if (start >= end) return;
  graph_.one_time_work(thread).split(start, end, blame.cause, [&](Ns from, Ns to, Cause cause) {
    blame.cause = cause;
    if (cause == Cause::host) host_code_.look(thread, {from, to}, blame.phase, finds);
    visit(blame, captured_.between(from, to));
  });
}

void GapCauses::add(const Operation& operation) {
  const model::Event& event = operation.event;
  const model::Label& label = catalog_.label(event);
  RunPart& part = parts_[part_at(event.start)];
  (label.kind == model::Kind::kernel ? part.kernel_time : part.transfer_time) += event.duration();
  if (label.kind == model::Kind::copy) {
    part.copy_bytes += event.value;
    if (is_pageable(label)) part.pageable_bytes += event.value;
  }
  Device& device = devices_[catalog_.track(event).device];
  if (device.busy_until != long_ago && event.start > device.busy_until) {
    pieces_.clear();
    finds_.device = catalog_.track(event).device;
    finds_.gap_start = device.busy_until;
    finds_.spells.clear();
    explain(device.busy_until, event.start, operation);
    book(operation, part_at(device.busy_until), device);
    if (survey_.observer != nullptr) tell_observer(device.busy_until, operation);
  }
  if (survey_.observer != nullptr) survey_.observer->operation(operation);
  device.busy_until = std::max(device.busy_until, event.end);
  ++operations_;
}

void GapCauses::explain(Ns start, Ns end, const Operation& operation) {
  const model::Event& launch = operation.launch;
  if (!operation.has_launch || launch.end <= start) {
    const Blame blame =
        operation.has_launch
            ? Blame{Cause::queued, launch.label, operation.phase, operation.framework_op}
            : Blame{Cause::unknown, no_label, model::unknown, model::unknown};
    pieces_.emplace_back(blame, captured_.between(start, end));
    return;
  }
  const Ns launched = std::clamp(launch.start, start, end);
  explain_by_thread(start, launched, operation);
  split(survey_.thread_of_track[launch.track], launched, end,
        {Cause::launch, launch.label, operation.phase, operation.framework_op}, finds_,
        [&](const Blame& blame, Ns time) { pieces_.emplace_back(blame, time); });
}

void GapCauses::explain_by_thread(Ns start, Ns end, const Operation& operation) {
  if (start >= end) return;
  const ThreadId id = survey_.thread_of_track[operation.launch.track];
  const Thread& thread = threads_[id];
  const auto keep = [&](const Blame& blame, Ns time) { pieces_.emplace_back(blame, time); };
  const auto folded = thread.folded.find(catalog_.track(operation.event).device);
  if (folded != thread.folded.end() && folded->second.gap_start == start &&
      folded->second.until > start && folded->second.until <= end) {
    for (const auto& [blame, time] : folded->second.times) keep(blame, time);
    host_code_.book(folded->second.finds);
    start = folded->second.until;
  }
  auto stretch = std::partition_point(thread.stretches.begin(), thread.stretches.end(),
                                      [&](const Stretch& known) { return known.end <= start; });
  for (; stretch != thread.stretches.end() && start < end; ++stretch) {
    const Ns from = std::clamp(stretch->start, start, end);
    // Only a launch that was followed by thousands of calls before its work began can be lost so.
    if (start < from)
      keep({Cause::unknown, no_label, model::unknown, model::unknown},
           captured_.between(start, from));
    start = std::min(stretch->end, end);
    split(id, from, start, stretch->blame, finds_, keep);
  }
  split(id, start, end, blame_here(id, Cause::host, no_label), finds_, keep);
  host_code_.book(finds_);
}

void GapCauses::book(const Operation& operation, std::size_t part, Device& device) {
  Ns host = 0;
  for (const auto& [blame, time] : pieces_) {
    const bool borrows_call = blame.call == no_label && blame.cause != Cause::unknown;
    const model::LabelId call = borrows_call ? operation.launch.label : blame.call;
    by_part_and_call_[std::uint64_t{call} * parts_.size() + part][blame.cause] += time;
    device.gaps[blame.cause] += time;
    batches_[static_cast<std::size_t>(blame.cause)].add_at(operations_, time);
    parts_[part].gaps[blame.cause] += time;
    phases_.add_gap(blame.phase, blame.cause, time);
    operators_.add_gap(blame.framework_op, blame.cause, time);
    if (blame.cause != Cause::host) continue;
    host += time;
    host_code_.add_host_time(blame.phase, time);
  }
  if (host < long_host_stretch) return;
  ++host_waits_.count;
  host_waits_.total += host;
  host_waits_.longest = std::max(host_waits_.longest, host);
  host_waits_.by_next_call[operation.launch.label] += host;
  host_waits_.by_next_operation[operation.event.label] += host;
  for (const auto& [blame, time] : pieces_) {
    if (blame.cause != Cause::host) continue;
    host_waits_.by_phase[blame.phase] += time;
    host_waits_.by_operator[blame.framework_op] += time;
  }
}

void GapCauses::tell_observer(Ns start, const Operation& operation) {
  observed_.clear();
  for (const auto& [blame, time] : pieces_) {
    observed_.push_back({blame.cause, std::nullopt, blame.phase, time});
    if (blame.call != no_label) observed_.back().call = blame.call;
  }
  survey_.observer->gap(start, operation, observed_);
}

std::size_t GapCauses::part_at(Ns time) const {
  return std::partition_point(parts_.begin(), parts_.end() - 1,
                              [&](const RunPart& part) { return part.end <= time; }) -
         parts_.begin();
}

void GapCauses::finish(Summary& summary, const Names& names) {
  if (host_code_.has_stacks())
    summary.host_code = host_code_.finish(summary, phases_.in_tree_order());
  summary.gap_batches = batches_;
  for (Batches& batches : summary.gap_batches) batches.add_at(operations_, 0);
  for (std::size_t id = 0; id < devices_.size(); ++id) {
    summary.gaps += devices_[id].gaps;
    for (DeviceUse& use : summary.devices) {
      if (use.device.number == catalog_.devices[id].number) use.gaps = devices_[id].gaps;
    }
  }
  std::map<std::tuple<Cause, std::string, std::string, std::int32_t>, Ns> sites;
  for (const auto& [key, gaps] : by_part_and_call_) {
    const std::uint64_t call = key / parts_.size();
    const model::Label label = call != no_label ? catalog_.labels[call] : model::Label{};
    for (std::size_t cause = 0; cause < gaps.times.size(); ++cause) {
      if (gaps.times[cause] == 0) continue;
      sites[{static_cast<Cause>(cause), catalog_.strings[label.name], names.site(label.site),
             static_cast<std::int32_t>(key % parts_.size())}] += gaps.times[cause];
    }
  }
  for (const auto& [key, idle] : sites) {
    const auto& [cause, call, site, part] = key;
    summary.gap_sites.push_back({cause, call, site, part, idle});
  }
  std::stable_sort(summary.gap_sites.begin(), summary.gap_sites.end(),
                   [](const GapSite& a, const GapSite& b) { return a.idle > b.idle; });
}

}  // namespace kernscope::analysis
