#include "analysis/host/host_tally.hpp"

#include <algorithm>

#include "analysis/captured_time.hpp"

namespace kernscope::analysis {
namespace {

using model::Activity;
using model::Lane;
using Spell = HostCode::Spell;

// Samples that stand for this share of a known time or more miss the rest by chance alone.
constexpr double enough_to_scale = 0.8;

Ns scaled(Ns time, double factor) {
  return factor == 1 ? time : static_cast<Ns>(static_cast<double>(time) * factor);
}

}  // namespace

HostTally::HostTally(const model::Recording& recording, const Survey& survey)
    : recording_(recording), survey_(survey) {
  const model::Catalog& catalog = recording.catalog();
  for (model::TrackId id = 0; id < catalog.tracks.size(); ++id) {
    const model::Track& track = catalog.tracks[id];
    if (track.lane == Lane::samples) stack_tracks_[{track.process, track.thread}] = id;
    if (track.lane == Lane::framework) stack_tracks_.try_emplace({track.process, track.thread}, id);
    code_.is_sampled |= track.lane == Lane::samples;
  }
  for (const HostThread& thread : survey.threads) {
    tracks_.push_back(track_of(thread.process, thread.id));
  }
  cursors_.resize(tracks_.size() * catalog.devices.size());
}

std::optional<model::TrackId> HostTally::track_of(model::ProcessId process,
                                                  std::int64_t thread) const {
  const auto found = stack_tracks_.find({process, thread});
  return found != stack_tracks_.end() ? std::optional(found->second) : std::nullopt;
}

void HostTally::find(ThreadId thread, model::Window stretch, Finds& finds) {
  const std::optional<model::TrackId>& track = tracks_[thread];
  if (!track) return;
  auto& cursor = cursors_[thread * recording_.catalog().devices.size() + finds.device];
  if (!cursor) cursor = std::make_unique<StackCursor>(recording_, *track, frames_);
  cursor->find(stretch.start, stretch.end, finds.spells);
}

// A worker and its owner take turns, so what counts is the one that is not waiting for the other.
void HostTally::find_for_worker(ThreadId thread, model::Window stretch, Finds& finds) {
  const ThreadId owner = survey_.threads[thread].owner;
  std::vector<Spell>& spells = finds.spells;
  const std::ptrdiff_t first = std::ssize(spells);
  find(thread, stretch, finds);
  if (code_.is_sampled) {
    find(owner, stretch, finds);
    const auto waits = [](const Spell& spell) { return spell.activity == Activity::lock; };
    spells.erase(std::remove_if(spells.begin() + first, spells.end(), waits), spells.end());
    return;
  }
  for (std::ptrdiff_t index = first, own = std::ssize(spells); index < own; ++index) {
    find(owner, {stretch.start, spells[index].start}, finds);
    stretch.start = spells[index].end;
  }
  find(owner, stretch, finds);
}

void HostTally::look(ThreadId thread, model::Window stretch, std::int32_t phase, Finds& finds) {
  if (!has_stacks()) return;
  const std::size_t first = finds.spells.size();
  if (survey_.threads[thread].owner == model::unknown) {
    find(thread, stretch, finds);
  } else {
    find_for_worker(thread, stretch, finds);
  }
  for (Spell& spell : std::span(finds.spells).subspan(first)) spell.phase = phase;
}

void HostTally::book(const Finds& finds) {
  for (const Spell& spell : finds.spells) {
    times_[{{spell.when, spell.phase}, spell.stack, spell.activity}] += spell.time;
    if (survey_.iteration_file) code_.spells.emplace_back(spell).gap_start = finds.gap_start;
  }
}

void HostTally::add_host_time(std::int32_t phase, Ns time) {
  if (phase + 1 >= std::ssize(host_times_)) host_times_.resize(phase + 2);
  host_times_[phase + 1] += time;
}

// On the thread that makes that call; or on the main one, if nothing is known of the other so soon.
void HostTally::look_before_first_call() {
  const model::Catalog& catalog = recording_.catalog();
  const auto first = std::ranges::find(recording_.blocks(), Lane::calls, [&](const auto& block) {
    return catalog.tracks[block.track].lane;
  });
  if (first == recording_.blocks().end()) return;
  const model::Track& caller = catalog.tracks[first->track];
  Finds finds;
  for (const std::int64_t thread : {caller.thread, catalog.processes[caller.process].pid}) {
    const std::optional<model::TrackId> track = track_of(caller.process, thread);
    if (!track || !finds.spells.empty()) continue;
    StackCursor(recording_, *track, frames_)
        .find(catalog.run.start, first->first_start, finds.spells);
  }
  for (Spell& spell : finds.spells) spell.when = HostTime::before_cuda;
  book(finds);
}

// Each phase's time is known exactly. What its stacks do not account for goes to no stack.
std::map<HostTally::Group, double> HostTally::scale_to_known_times(Ns before_first_call) {
  std::map<Group, Ns> left{{{HostTime::before_cuda, model::unknown}, before_first_call}}, seen;
  for (std::int32_t index = 0; index < std::ssize(host_times_); ++index) {
    if (host_times_[index] > 0) left[{HostTime::gaps, index - 1}] = host_times_[index];
  }
  for (const auto& [key, time] : times_) seen[std::get<Group>(key)] += time;
  std::map<Group, double> factors;
  for (const auto& [group, time] : seen) {
    const double factor =
        static_cast<double>(left[group]) / static_cast<double>(std::max<Ns>(time, 1));
    const bool scales = factor < 1 || (code_.is_sampled && factor * enough_to_scale <= 1);
    factors[group] = scales ? factor : 1;
  }
  std::map<Group, Ns*> any_of_group;
  for (auto& [key, time] : times_) {
    const Group& group = std::get<Group>(key);
    time = std::min(scaled(time, factors[group]), left[group]);
    left[group] -= time;
    any_of_group[group] = &time;
  }
  for (const auto& [group, time] : left) {
    const bool is_rounding = factors.contains(group) && factors[group] != 1;
    (is_rounding ? *any_of_group[group] : times_[{group, 0, Activity::unspecified}]) += time;
  }
  return factors;
}

std::shared_ptr<const HostCode> HostTally::finish(const Summary& summary,
                                                  const std::vector<std::int32_t>& order) {
  look_before_first_call();
  if (times_.empty()) return nullptr;
  const model::Catalog& catalog = recording_.catalog();
  const Ns start = catalog.run.start;
  std::map<Group, double> factors = scale_to_known_times(
      CapturedTime(catalog.windows).between(start, start + summary.totals.before_first_call));

  std::vector<std::int32_t> positions(order.size() + 1, model::unknown);
  for (std::int32_t index = 0; index < std::ssize(order); ++index) {
    positions[order[index] + 1] = index;
  }
  std::vector<Spell> sums;
  for (const auto& [key, time] : times_) {
    const auto& [group, stack, activity] = key;
    if (time > 0)
      sums.push_back({0, 0, time, stack, positions[group.second + 1], activity, group.first});
  }
  code_.places = places_of(code_, sums);
  for (Spell& spell : code_.spells) {
    spell.time = scaled(spell.time, factors[{spell.when, spell.phase}]);
    spell.phase = positions[spell.phase + 1];
    code_.longest_spell = std::max(code_.longest_spell, spell.end - spell.start);
  }
  std::ranges::stable_sort(code_.spells, {}, &Spell::end);
  return std::make_shared<HostCode>(std::move(code_));
}

}  // namespace kernscope::analysis
