#include "compare/warnings.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "compare/gpus.hpp"

namespace kernscope::compare {
namespace {

using model::Conditions;
using Describe = std::function<std::string(const Run&)>;  // Empty if unknown.

// Clocks wander by a step or two under any load.
constexpr double clock_tolerance = 0.03;

std::int64_t highest(const Run& run, std::int64_t Conditions::*member) {
  std::int64_t most = 0;
  for (const Conditions& conditions : run.conditions) most = std::max(most, conditions.*member);
  return most;
}

std::string throttling_of(const Run& run) {
  if (run.conditions.empty()) return "";
  std::int64_t reasons = 0;
  for (const Conditions& conditions : run.conditions) reasons |= conditions.throttling;
  std::vector<std::string_view> names;
  if ((reasons & Conditions::by_power) != 0) names.emplace_back("power");
  if ((reasons & Conditions::by_heat) != 0) names.emplace_back("heat");
  if ((reasons & Conditions::by_hardware) != 0) names.emplace_back("a hardware brake");
  return reasons == 0 ? "none" : fmt::format("by {}", fmt::join(names, " and "));
}

class Checker {
 public:
  Checker(std::span<const Run> before, std::span<const Run> after) : sides_{before, after} {}

  void if_differing(const char* id, std::string_view what, const Describe& describe) {
    std::set<std::string> all = values(0, describe);
    all.merge(values(1, describe));
    if (all.size() > 1) warn(id, what, describe);
  }

  void if_any(const char* id, std::string_view what, const Describe& describe) {
    std::set<std::string> all = values(0, describe);
    all.merge(values(1, describe));
    if (all.size() > all.count("none")) warn(id, what, describe);
  }

  void check_clock(const char* id, std::string_view what, std::int64_t Conditions::*clock) {
    std::set<std::int64_t> all;
    for (const std::span<const Run> side : sides_) {
      for (const Run& run : side) all.insert(highest(run, clock));
    }
    all.erase(0);
    if (all.empty() || static_cast<double>(*all.rbegin() - *all.begin()) <=
                           clock_tolerance * static_cast<double>(*all.begin())) {
      return;
    }
    warn(id, what, [&](const Run& run) {
      return highest(run, clock) > 0 ? fmt::format("{} MHz", highest(run, clock)) : "";
    });
  }

  void check_completeness() {
    for (const std::span<const Run> side : sides_) {
      for (const Run& run : side) {
        if (run.summary.complete) continue;
        const std::string& cause = run.summary.notices.front().text;
        warnings.push_back(
            {"incomplete", fmt::format("{} is incomplete. {}", run.name, cause), true});
      }
    }
  }

  std::vector<model::Notice> warnings;

 private:
  std::set<std::string> values(int side, const Describe& describe) const {
    std::set<std::string> known;
    for (const Run& run : sides_[side]) known.insert(describe(run));
    known.erase("");
    return known;
  }

  void warn(const char* id, std::string_view what, const Describe& describe) {
    const auto text = [&](int side) {
      const std::set<std::string> known = values(side, describe);
      return known.empty() ? "unknown" : fmt::format("{}", fmt::join(known, " or "));
    };
    warnings.push_back({id, fmt::format("{}: {} before, and {} after.", what, text(0), text(1))});
  }

  std::span<const Run> sides_[2];
};

}  // namespace

std::vector<model::Notice> warnings_about(std::span<const Run> before, std::span<const Run> after) {
  Checker check(before, after);
  check.check_completeness();
  check.if_differing("gpus", "The GPUs differ",
                     [](const Run& run) { return gpus_of(run.summary); });
  check.check_clock("clocks", "The GPU's clock differs", &Conditions::clock_mhz);
  check.check_clock("memory-clocks", "Its memory's clock differs", &Conditions::memory_clock_mhz);
  check.if_any("throttling", "The GPU was throttled", throttling_of);
  check.if_any("other-users", "Other processes used the GPU", [](const Run& run) -> std::string {
    const std::int64_t others = highest(run, &Conditions::other_processes);
    return run.conditions.empty() ? "" : others == 0 ? "none" : std::to_string(others);
  });
  check.if_differing("cpus", "The allotted CPUs differ", [](const Run& run) {
    const auto thousandths = static_cast<double>(run.description.millicpus);
    return thousandths > 0 ? fmt::format("{:g}", thousandths / 1000) : "";
  });
  check.if_differing("tools", "The recorders differ, and so does what they add",
                     [](const Run& run) { return run.description.source; });
  return std::move(check.warnings);
}

}  // namespace kernscope::compare
