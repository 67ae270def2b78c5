#include "goals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace kernscope::testing {
namespace {

enum class Rule : std::uint8_t { times_less_than_peer, at_most, at_least };

struct Goal {
  const char *work, *unit;
  Rule rule;
  double bound;
  std::string ours, peer;  // As Figures has them.
  double scale = 1;        // To the unit.
};

Goal against(const char* work, const char* unit, double times, std::string ours, std::string peer) {
  return {work, unit, Rule::times_less_than_peer, times, std::move(ours), std::move(peer)};
}

Goal race(const char* work, double times, const std::string& benchmark) {
  return against(work, "s", times, benchmark + " s", benchmark + " peer_s");
}

std::vector<Goal> all_goals() {
  return {
      against("NVTX push and pop, one thread", "ns", 16, "push_and_pop/kernscope/1 ns_a_range",
              "push_and_pop/nsys/1 ns_a_range"),
      against("NVTX push and pop, two threads", "ns", 16, "push_and_pop/kernscope/2 ns_a_range",
              "push_and_pop/nsys/2 ns_a_range"),
      race("A million ranges, start to table", 20, "million_ranges"),
      race("Report on the road BFS", 10, "read/road_bfs_x1"),
      race("Report on 100 times that", 10, "read/road_bfs_x100"),
      race("Report on 35 MB of Kineto", 20, "read/resnet50/report"),
      race("  by way of import", 20, "read/resnet50/import_then_report"),
      against("  its memory", "MB", 8, "read/resnet50/report peak_MB",
              "read/resnet50/report peer_MB"),
      {"Memory for over 2 GB of Kineto", "MB", Rule::at_most, 250,
       "read/large_kineto_trace peak_MB"},
      {"File size of a launch, simulated", "B", Rule::at_most, 64,
       "read/launches/sql bytes_a_launch"},
      {"Launches recorded, simulated", "M/s", Rule::at_least, 1.5,
       "launches/record_paced/10000000 items_per_second", "", 1e-6},
      {"Our own code in a launch, simulated", "ns", Rule::at_most, 100,
       "own_cost/one_site ns_a_call"},
      {"Added to a native clock read", "ns", Rule::at_most, 5,
       "clock_read/native steady_clock_added_ns"},
      {"Added to one in Python", "ns", Rule::at_most, 100,
       "clock_read/python perf_counter_added_ns"},
      against("A Python phase", "ns", 2, "phases/python/kernscope phase",
              "phases/python/nsys nvtx_reused"),
      against("  as a decorator", "ns", 2, "phases/python/kernscope decorated",
              "phases/python/nsys nvtx_decorated"),
      against("Start-up and exit", "s", 20, "start_and_exit/kernscope s", "start_and_exit/nsys s"),
      {"Report on 10 million launches over 1", "x", Rule::at_most, 12,
       "read/launches/report/10000000 times_the_tenth"},
      {"  its memory", "MB", Rule::at_most, 1000, "read/launches/report/10000000 peak_MB"},
  };
}

std::optional<double> median_of(const Figures& figures, const std::string& name) {
  const auto found = figures.find(name);
  if (found == figures.end()) return std::nullopt;
  std::vector<double> values = found->second;
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

std::string amount_text(double amount, std::string_view unit) {
  return amount < 100 ? fmt::format("{:.3g} {}", amount, unit)
                      : fmt::format("{:.0f} {}", amount, unit);
}

void print_row(std::string_view work, std::string_view ours, std::string_view peer,
               std::string_view ratio, std::string_view goal, std::string_view verdict) {
  fmt::print("{:<38}{:>10}{:>10}{:>9}{:>13}  {}\n", work, ours, peer, ratio, goal, verdict);
}

void print_goal(const Goal& goal, double ours, std::optional<double> peer) {
  const auto verdict = [](bool is_met) { return is_met ? "met" : "MISSED"; };
  const std::string figure = amount_text(ours, goal.unit);
  if (goal.rule != Rule::times_less_than_peer) {
    const bool is_ceiling = goal.rule == Rule::at_most;
    return print_row(goal.work, figure, "-", "-",
                     (is_ceiling ? "<= " : ">= ") + amount_text(goal.bound, goal.unit),
                     verdict(is_ceiling ? ours <= goal.bound : ours >= goal.bound));
  }
  const std::string bound = ">= " + amount_text(goal.bound, "x");
  if (!peer) return print_row(goal.work, figure, "-", "-", bound, "no peer");
  print_row(goal.work, figure, amount_text(*peer, goal.unit), amount_text(*peer / ours, "x"), bound,
            verdict(*peer / ours >= goal.bound));
}

}  // namespace

void print_goals(const Figures& figures) {
  std::vector<Goal> goals = all_goals();
  const std::size_t absent =
      std::erase_if(goals, [&](const Goal& goal) { return !figures.contains(goal.ours); });
  if (goals.empty()) return;
  fmt::print("\n");
  print_row("GOAL", "kernscope", "peer", "ratio", "goal", "");
  for (const Goal& goal : goals) {
    print_goal(goal, median_of(figures, goal.ours).value_or(0) * goal.scale,
               median_of(figures, goal.peer));
  }
  if (absent > 0) fmt::print("Goals whose benchmarks were left out or failed: {}\n", absent);
}

}  // namespace kernscope::testing
