#include "analysis/time/read_plan.hpp"

#include <map>
#include <set>
#include <span>

namespace kernscope::analysis {
namespace {

// A function with more places than this between a timer's ends is not searched further.
constexpr std::size_t max_distance = 256;

// Reads that follow each other at once are this close, also if their sites are new to the recorder.
constexpr Ns max_pause_between_starts = 300'000;

struct Seen {
  std::int32_t spot = 0;  // Another's, once it is found to be a copy of that.
  ReadRole role = ReadRole::either;
  std::int32_t line = 0;  // 0 if it says nothing of their order.
  std::int64_t count = 0;
  std::set<std::int32_t> predecessors;
  Ns longest_pause = 0;  // Since a predecessor.
  bool is_paired = false;
};

struct Read {
  std::int32_t spot;
  Ns time;
};

// As in the branches of an `if`: both come after one read, and neither after the other.
bool are_alternatives(std::span<Seen* const> places) {
  const Seen &first = *places.front(), &last = *places.back();
  const auto precedes_last = [&](std::int32_t spot) { return last.predecessors.contains(spot); };
  return std::ranges::any_of(first.predecessors, precedes_last) &&
         std::ranges::none_of(places.first(places.size() - 1), precedes_last, &Seen::spot);
}

// A capture window, a `continue` or a kill may cost one end a few reads.
bool run_equally_often(const Seen& a, const Seen& b) {
  const auto [fewer, more] = std::minmax(a.count, b.count);
  return more - fewer <= std::max<std::int64_t>(more / 10, fewer >= 4 ? 1 : 0);
}

class ReadPlanner final : public Analysis {
 public:
  ReadPlanner(const model::Catalog& catalog, ReadPlan& plan) : plan_(plan) {
    plan.places = read_places(catalog);
    plan.final_read.resize(catalog.tracks.size());
    for (const ReadPlace& place : plan.places) {
      seen_.resize(std::max<std::size_t>(seen_.size(), place.spot + 1));
      groups_.resize(std::max<std::size_t>(groups_.size(), place.group + 1));
    }
    plan.spots.resize(seen_.size());
  }

  bool wants(model::Kind kind) const override { return kind == model::Kind::clock_read; }

  void add(const model::Event& read) override {
    const ReadPlace& place = plan_.places[read.label];
    if (place.spot == model::unknown) return;
    plan_.final_read[read.track] = read.start;
    Seen& seen = seen_[place.spot];
    if (seen.count++ == 0) {
      seen.spot = place.spot;
      seen.role = place.role;
      seen.line = place.is_lone ? 0 : place.line;
      groups_[place.group].push_back(&seen);
    }
    const Read present{place.spot, read.start};
    const auto [last, is_first] = last_read_.try_emplace({read.track, place.group}, present);
    if (is_first) return;
    const Read before = std::exchange(last->second, present);
    seen.predecessors.insert(before.spot);
    seen.longest_pause = std::max(seen.longest_pause, read.start - before.time);
  }

  void finish(Summary& /*summary*/) override {
    for (std::vector<Seen*>& group : groups_) {
      pair_by_role(group);
      // A first iteration may skip a read, so lines tell the order better than first reads do.
      std::ranges::stable_sort(group, {}, &Seen::line);
      settle_shared_lines(group);
      set_laps_aside(group);
      pair_by_count(group);
      pair_the_rest(group);
    }
    for (ReadPlace& place : plan_.places) {
      if (place.spot != model::unknown) place.spot = seen_[place.spot].spot;
    }
  }

 private:
  void pair(Seen& start, Seen& stop) {
    plan_.spots[stop.spot].start = start.spot;
    ++plan_.spots[start.spot].stops;
  }

  void make_laps(const Seen& stop) {
    plan_.spots[stop.spot].start = ReadPlan::last_read;
    for (const std::int32_t spot : stop.predecessors) ++plan_.spots[spot].stops;
  }

  // Timer objects nest like brackets. A further stop reads the one that was stopped last.
  void pair_by_role(const std::vector<Seen*>& group) {
    std::vector<Seen*> open;
    Seen* closed = nullptr;
    for (Seen* seen : group) {
      if (seen->role == ReadRole::starts) open.push_back(seen);
      if (seen->role != ReadRole::stops) continue;
      if (!open.empty()) {
        closed = open.back();
        open.pop_back();
      }
      if (closed != nullptr) pair(*closed, *seen);
    }
  }

  // Two reads on one line that follow each other are a macro's timer, or timeit's. Any others are
  // copies that the compiler has made of one read.
  void settle_shared_lines(std::vector<Seen*>& group) {
    std::vector<Seen*> kept;
    for (Seen* seen : group) {
      Seen* before = kept.empty() ? nullptr : kept.back();
      if (seen->role != ReadRole::either) continue;
      if (before == nullptr || seen->line == 0 || seen->line != before->line) {
        kept.push_back(seen);
      } else if (seen->predecessors.contains(before->spot) && run_equally_often(*before, *seen)) {
        pair(*before, *seen);
        kept.pop_back();
      } else {
        before->count += seen->count;
        before->predecessors.merge(seen->predecessors);
        seen->spot = before->spot;
      }
    }
    group = std::move(kept);
    for (Seen* seen : group) {
      std::set<std::int32_t> merged;
      for (const std::int32_t spot : seen->predecessors) merged.insert(seen_[spot].spot);
      seen->predecessors = std::move(merged);
    }
  }

  // Two reads at once before a loop start two timers: a total, and the laps that the loop reads.
  void set_laps_aside(std::vector<Seen*>& group) {
    if (group.size() < 3) return;
    const Seen &total = *group[0], &start = *group[1], &lap = *group[2];
    if (run_equally_often(total, start) && start.predecessors == std::set{total.spot} &&
        start.longest_pause < max_pause_between_starts &&
        lap.predecessors == std::set{start.spot, lap.spot}) {
      make_laps(lap);
      group.erase(group.begin() + 1, group.begin() + 3);
    }
  }

  // Places that run more often lie in a loop within the timer; one that runs less often ends it.
  void pair_by_count(const std::vector<Seen*>& group) {
    for (std::size_t stop = 0; stop < group.size(); ++stop) {
      for (std::size_t start = stop; start-- > 0 && stop - start < max_distance;) {
        if (run_equally_often(*group[start], *group[stop]) &&
            !are_alternatives(std::span(group).subspan(start, stop - start + 1))) {
          pair(*group[start], *group[stop]);
          group[start]->is_paired = group[stop]->is_paired = true;
          break;
        }
        // A read that is made only now and then, such as a progress line, ends nothing.
        if (group[start]->count < group[stop]->count && group[start]->is_paired) break;
      }
    }
  }

  // A start that nothing stops as often is read now and then, or begins a series of laps.
  void pair_the_rest(const std::vector<Seen*>& group) {
    for (std::size_t index = 1; index < group.size(); ++index) {
      Seen& stop = *group[index];
      if (plan_.spots[stop.spot].start != model::unknown) continue;
      for (std::size_t earlier = index; earlier-- > 0 && index - earlier < max_distance;) {
        Seen& start = *group[earlier];
        if (start.is_paired || !stop.predecessors.contains(start.spot)) continue;
        if (start.count > stop.count) {
          pair(start, stop);
        } else {
          make_laps(stop);
        }
        break;
      }
    }
  }

  ReadPlan& plan_;
  std::vector<Seen> seen_;                  // By spot.
  std::vector<std::vector<Seen*>> groups_;  // Each in the order of first reads.
  std::map<std::pair<model::TrackId, std::int32_t>, Read> last_read_;
};

}  // namespace

std::unique_ptr<Analysis> read_planner(const model::Catalog& catalog, ReadPlan& plan) {
  return std::make_unique<ReadPlanner>(catalog, plan);
}

}  // namespace kernscope::analysis
