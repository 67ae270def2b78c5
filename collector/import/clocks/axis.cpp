#include "import/clocks/axis.hpp"

#include <algorithm>
#include <map>

#include "import/clocks/offset.hpp"
#include "model/limits.hpp"
#include "model/ranks.hpp"
#include "support/units.hpp"

namespace kernscope::import {
namespace {

using model::Ns;
using Recordings = std::span<const model::Recording>;

constexpr std::size_t most_ends = 1 << 16;  // Of one file; its first.
constexpr std::size_t most_references = 8;  // Files that match no earlier one.

Ns start_of(const model::Run& run) {
  return run.origin_unix_ns + run.start;
}

bool is_dated(const model::Recording& recording) {
  return start_of(recording.catalog().run) >= model::least_unix_time;
}

// Those that do not know the time of day keep their distances from each other, and the first of
// them starts at 0.
Axis by_time_of_day(Recordings recordings) {
  std::optional<Ns> first_dated, first_undated;
  for (const model::Recording& recording : recordings) {
    model::TotalsGuard::check_span(recording.catalog());
    const Ns start = start_of(recording.catalog().run);
    std::optional<Ns>& first = is_dated(recording) ? first_dated : first_undated;
    first = std::min(first.value_or(start), start);
  }
  Axis axis{first_dated.value_or(0)};
  for (const model::Recording& recording : recordings) {
    const std::optional<Ns>& first = is_dated(recording) ? first_dated : first_undated;
    axis.shifts.push_back(recording.catalog().run.origin_unix_ns - first.value_or(0));
  }
  return axis;
}

std::vector<CollectiveEnd> ends_of(const model::Recording& recording, model::Kind kind, Ns shift) {
  const model::Catalog& catalog = recording.catalog();
  std::vector<std::size_t> names;  // By label; 0 unless it is a collective's.
  for (const model::Label& label : catalog.labels) {
    const std::string& name = catalog.strings[label.name];
    const bool counts = label.kind == kind && (label.flags & model::flag::unfinished) == 0 &&
                        model::ends_together(kind, name);
    names.push_back(counts ? std::hash<std::string>()(name) | 1 : 0);
  }
  std::vector<CollectiveEnd> ends;
  if (std::ranges::count(names, 0) == std::ssize(names)) return ends;
  // Several ranks or GPUs in one file would give each collective several times.
  std::optional<std::pair<model::ProcessId, model::DeviceId>> witness;
  std::vector<model::Event> events;
  for (const model::Block& block : recording.blocks()) {
    const model::Track& track = catalog.tracks[block.track];
    const std::pair place(track.process, track.device);
    if (ends.size() >= most_ends) break;
    if (track.lane != model::lane_of(kind) || witness.value_or(place) != place) continue;
    recording.read(block, events);
    for (const model::Event& event : events) {
      if (names[event.label] == 0) continue;
      ends.push_back({event.end + shift, names[event.label]});
      witness = place;
    }
  }
  std::ranges::sort(ends, {}, &CollectiveEnd::time);
  return ends;
}

/// That of one host, or of one file that names no host.
struct Clock {
  std::vector<std::size_t> files;
  model::Ranks ranks;
  bool is_matched = false;
  std::optional<Offset> offset;  // From the clock that it was matched with.
};

std::vector<Clock> clocks_of(Recordings recordings) {
  std::vector<Clock> clocks;
  std::map<std::string, std::size_t> by_host;
  for (std::size_t file = 0; file < recordings.size(); ++file) {
    const model::Catalog& catalog = recordings[file].catalog();
    std::size_t index = clocks.size();
    if (!catalog.run.host.empty()) index = by_host.emplace(catalog.run.host, index).first->second;
    if (index == clocks.size()) clocks.emplace_back();
    clocks[index].files.push_back(file);
    clocks[index].ranks.merge(model::ranks_of(catalog));
  }
  // The result must not depend on the order of the files.
  std::ranges::stable_sort(clocks, {}, &Clock::ranks);
  return clocks;
}

// Files that hold the same rank are of different runs, or of different parts of one.
bool may_share_collectives(const Clock& one, const Clock& other) {
  return std::ranges::none_of(one.ranks, [&](auto rank) { return other.ranks.contains(rank); });
}

void match_clocks(Recordings recordings, model::Kind kind, std::vector<Clock>& clocks, Axis& axis) {
  std::vector<std::pair<Clock*, std::vector<CollectiveEnd>>> references;
  for (Clock& clock : clocks) {
    if (clock.is_matched && !references.empty()) continue;
    std::vector<CollectiveEnd> ends;
    for (const std::size_t file : clock.files) {
      if (ends.size() < 2) ends = ends_of(recordings[file], kind, axis.shifts[file]);
    }
    if (ends.size() < 2) continue;
    Clock* partner = nullptr;
    Offset best;
    for (const auto& [reference, known] : references) {
      if (!may_share_collectives(clock, *reference)) continue;
      const Offset offset = offset_between(known, ends).value_or(Offset());
      if (offset.evidence > best.evidence) best = offset, partner = reference;
    }
    if (partner == nullptr) {
      if (references.size() < most_references) references.emplace_back(&clock, std::move(ends));
      continue;
    }
    // The wall clocks may well be better than a difference that small.
    if (std::abs(best.ns) <= best.typical_residual) best.ns = 0;
    for (const std::size_t file : clock.files) axis.shifts[file] += best.ns;
    clock.offset = best;
    clock.is_matched = partner->is_matched = true;
  }
}

std::string name_of(const std::vector<Clock>& clocks, bool matched) {
  model::Ranks ranks;
  std::int64_t files = 0;
  bool are_named = true;
  for (const Clock& clock : clocks) {
    if (clock.is_matched != matched) continue;
    ranks.insert(clock.ranks.begin(), clock.ranks.end());
    files += std::ssize(clock.files);
    are_named &= !clock.ranks.empty();
  }
  return files == 0 ? "" : are_named ? model::ranks_text(ranks) : count_of(files, "file");
}

std::string alignment_text(const std::vector<Clock>& clocks) {
  Offset worst{.pairs = INT64_MAX};
  for (const Clock& clock : clocks) {
    if (!clock.offset) continue;
    worst = {std::max(worst.ns, std::abs(clock.offset->ns)),
             std::min(worst.pairs, clock.offset->pairs),
             std::max(worst.typical_residual, clock.offset->typical_residual),
             std::max(worst.worst_residual, clock.offset->worst_residual)};
  }
  return fmt::format(
      "The clocks of {} were aligned by the ends of {} collectives, and {}. Half of those ends "
      "agree to {}, and 95% to {}.",
      name_of(clocks, true), count_text(worst.pairs),
      worst.ns == 0 ? "needed no shift" : "shifted by up to " + duration_text(worst.ns),
      duration_text(worst.typical_residual), duration_text(worst.worst_residual));
}

void tell(Recordings recordings, const std::vector<Clock>& clocks, Axis& axis) {
  const auto note = [&](const char* id, std::string text) {
    axis.notices.push_back({id, std::move(text)});
  };
  const std::string unmatched = name_of(clocks, false);
  if (clocks.size() == 1) {
    if (clocks[0].ranks.size() < 2) return;
    return note("one-clock",
                fmt::format("The files of {} are from one host, and share its clock.", unmatched));
  }
  if (std::ranges::any_of(clocks, &Clock::is_matched))
    note("clocks-aligned", alignment_text(clocks));
  if (unmatched.empty()) return;

  const auto is_named = [&](const Clock& clock) {
    return !clock.ranks.empty() || !recordings[clock.files[0]].catalog().run.host.empty();
  };
  if (std::ranges::any_of(recordings, is_dated) && !std::ranges::all_of(recordings, is_dated)) {
    note("clocks-not-aligned",
         "Some files do not say when they were recorded, and were placed at the start of the "
         "others.");
  } else if (std::ranges::count_if(clocks, is_named) > 1) {
    note("wall-clocks",
         fmt::format("Only wall clocks place {} in time, as no collectives match. Those of "
                     "different hosts can be off by milliseconds or by minutes.",
                     unmatched));
  }
}

}  // namespace

Axis align(Recordings recordings) {
  Axis axis = by_time_of_day(recordings);
  if (recordings.size() < 2) return axis;
  std::vector<Clock> clocks = clocks_of(recordings);
  // Kernels come first, as no scheduler delays their ends.
  for (const model::Kind kind : {model::Kind::kernel, model::Kind::range}) {
    if (clocks.size() > 1 && !std::ranges::all_of(clocks, &Clock::is_matched)) {
      match_clocks(recordings, kind, clocks, axis);
    }
  }
  tell(recordings, clocks, axis);

  Ns first = INT64_MAX;
  for (std::size_t file = 0; file < recordings.size(); ++file) {
    first = std::min(first, recordings[file].catalog().run.start + axis.shifts[file]);
  }
  for (Ns& shift : axis.shifts) shift -= first;
  if (axis.origin_unix_ns != 0) axis.origin_unix_ns += first;
  return axis;
}

}  // namespace kernscope::import
