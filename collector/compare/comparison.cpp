#include "compare/comparison.hpp"

#include <tsl/robin_map.h>

#include <cmath>
#include <deque>
#include <functional>
#include <set>

#include "analysis/short_names.hpp"
#include "compare/figures.hpp"
#include "compare/named_phase.hpp"
#include "compare/warnings.hpp"
#include "support/error.hpp"

namespace kernscope::compare {
namespace {

using analysis::Summary;
using Runs = std::span<const Run>;

constexpr const char* shared_phases = "the phases that both have";

/// One figure in each run of both sides, those before first.
struct Line {
  std::vector<Measure> measures;
  double calls[2] = {};
};

struct NamedLine {
  std::string name;
  Line line;
};

bool has_finding(const Run& run, const std::string& id) {
  return std::ranges::count(run.summary.findings, id, &analysis::Finding::id) > 0;
}

class Comparer {
 public:
  Comparer(Runs before, Runs after, const Options& options)
      : before_(before), after_(after), options_(options) {
    for (const Runs side : {before, after}) {
      for (const Run& run : side) {
        runs_.push_back(&run);
        (runs_.size() <= before.size() ? result_.before : result_.after).push_back(run.name);
        result_.simulated |= run.summary.simulated;
        result_.complete &= run.summary.complete;
      }
    }
  }

  Comparison compare() {
    result_.tolerance = options_.tolerance;
    result_.overall = overall();
    if (all([](const Summary& summary) { return !iteration_figures(summary).empty(); })) {
      result_.iteration = changes_in(iteration_figures);
    }
    result_.phases = changes_in(phase_figures);
    result_.kernels = changes_in(kernel_figures);
    result_.copies = changes_in(copy_figures);
    result_.gaps = changes_in(gap_figures);
    result_.counts = changes_in(count_figures);
    shorten_kernel_names();
    // Sources differ in which pools they know.
    const auto tells_alike = [&](const Run* run) {
      return run->summary.memory && run->description.source == runs_.front()->description.source;
    };
    if (std::ranges::all_of(runs_, tells_alike)) result_.memory = changes_in(memory_figures);
    settle(result_.counts);
    settle(result_.memory);
    dismiss_tiny_gaps();
    result_.findings_came = findings_only_in(after_, before_);
    result_.findings_went = findings_only_in(before_, after_);
    result_.warnings = warnings_about(before_, after_);
    if (result_.overall.name == shared_phases && has_other_phases(shared_top_phases())) {
      result_.warnings.push_back(
          {"other-phases", "The verdict leaves out the phases that only some runs have."});
    }
    return std::move(result_);
  }

 private:
  bool all(const std::function<bool(const Summary&)>& test) const {
    return std::ranges::all_of(runs_, [&](const Run* run) { return test(run->summary); });
  }

  Change change_of(const std::string& name, const Line& line, std::size_t tests) const {
    Change change{name, name};
    change.calls_before = line.calls[0] / static_cast<double>(before_.size());
    change.calls_after = line.calls[1] / static_cast<double>(after_.size());
    const double risk = risk_for_each(tests);
    if (runs_.size() == 2) {
      change.difference = difference_within_runs(line.measures[0], line.measures[1], risk);
    } else {
      std::vector<double> totals;
      for (const Measure& measure : line.measures) totals.push_back(measure.total * measure.scale);
      change.difference = difference_of_runs(std::span(totals).first(before_.size()),
                                             std::span(totals).last(after_.size()), risk);
    }
    if (result_.complete) change.verdict = judge(change.difference, options_.tolerance);
    return change;
  }

  Changes changes_in(Figures (*figures_of)(const Summary&)) const {
    std::deque<NamedLine> lines;
    tsl::robin_map<std::string_view, Line*> by_name;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
      Figures figures = figures_of(runs_[index]->summary);
      if (by_name.empty()) by_name.reserve(figures.size());
      for (Figure& figure : figures) {
        NamedLine& added = lines.emplace_back(NamedLine{std::move(figure.name)});
        Line& line = *by_name.try_emplace(added.name, &added.line).first->second;
        if (&line != &added.line) lines.pop_back();
        line.measures.resize(runs_.size());
        line.calls[index >= before_.size()] += static_cast<double>(figure.calls);
        // Copies between other kinds of memory have one name, and the largest lends its series.
        Measure& measure = line.measures[index];
        measure.total += figure.measure.total;
        measure.scale = figure.measure.scale;
        measure.series.merge(figure.measure.series);
      }
    }
    Changes changes;
    changes.reserve(lines.size());
    for (const std::size_t tests = lines.size(); !lines.empty(); lines.pop_front()) {
      changes.push_back(change_of(lines.front().name, lines.front().line, tests));
    }
    std::ranges::sort(changes, [](const Change& a, const Change& b) {
      const double one = std::abs(a.difference.amount()), other = std::abs(b.difference.amount());
      return one != other ? one > other : a.name < b.name;
    });
    return changes;
  }

  Change overall_by(const std::string& name,
                    const std::function<Measure(const Summary&)>& measure) const {
    Line line;
    for (const Run* run : runs_) {
      try {
        line.measures.push_back(measure(run->summary));
      } catch (const Error& error) {
        fail("{}: {}", run->name, error.what());
      }
    }
    return change_of(name, line, 1);
  }

  std::set<std::string_view> shared_top_phases() const {
    std::map<std::string_view, std::size_t> runs_with;
    for (const Run* run : runs_) {
      for (const auto& phase : run->summary.phases) runs_with[phase.name] += phase.depth == 0;
    }
    std::set<std::string_view> shared;
    for (const auto& [name, count] : runs_with) {
      if (count == runs_.size()) shared.insert(name);
    }
    return shared;
  }

  bool has_other_phases(const std::set<std::string_view>& shared) const {
    return !all([&](const Summary& summary) {
      return std::ranges::all_of(summary.phases, [&](const analysis::Phase& phase) {
        return phase.depth > 0 || shared.contains(phase.name);
      });
    });
  }

  Change overall() const {
    if (!options_.phase.empty()) {
      return overall_by("the phase " + options_.phase, [&](const Summary& summary) {
        return phases_together(summary, phases_named(summary, options_.phase));
      });
    }
    if (all([](const Summary& summary) { return !summary.devices.empty(); })) {
      return overall_by("the GPU's work", gpu_work);
    }
    const std::set<std::string_view> shared = shared_top_phases();
    if (shared.empty()) {
      return overall_by("the whole run", [](const Summary& summary) {
        return Measure{static_cast<double>(summary.totals.captured)};
      });
    }
    // Only a run on a GPU is expected to have phases that its rival lacks, such as an upload.
    const bool takes_all = has_other_phases(shared) &&
                           all([](const Summary& summary) { return summary.devices.empty(); });
    return overall_by(takes_all ? "all phases" : shared_phases, [&](const Summary& summary) {
      std::vector<std::size_t> phases;
      for (std::size_t index = 0; index < summary.phases.size(); ++index) {
        const analysis::Phase& phase = summary.phases[index];
        if (phase.depth == 0 && (takes_all || shared.contains(phase.name))) phases.push_back(index);
      }
      return phases_together(summary, phases);
    });
  }

  // Each run's own short names might give two kernels one name.
  void shorten_kernel_names() {
    std::vector<std::string_view> names;
    for (const Change& kernel : result_.kernels) names.emplace_back(kernel.name);
    std::vector<std::string> shortened = analysis::short_names(names);
    for (std::size_t index = 0; index < names.size(); ++index) {
      result_.kernels[index].short_name = std::move(shortened[index]);
    }
  }

  // A count has no error of measurement, so two single runs differ by just what was seen.
  void settle(Changes& counts) const {
    std::erase_if(counts, [](const Change& count) {
      return count.difference.before == 0 && count.difference.after == 0;
    });
    for (Change& count : counts) {
      if (count.difference.margin || !result_.complete) continue;
      count.difference.margin = 0;
      count.verdict = judge(count.difference, options_.tolerance);
    }
  }

  // A cause that is a sliver of the run can double by chance, and is still nothing.
  void dismiss_tiny_gaps() {
    const double sliver = result_.overall.difference.before * options_.tolerance / 50;
    for (Change& gap : result_.gaps) {
      const bool is_tiny = std::max(gap.difference.before, gap.difference.after) < sliver;
      if (is_tiny && result_.complete) gap.verdict = Verdict::same;
    }
  }

  // If the time is the same, a saving has only crossed the threshold for a finding by chance.
  std::vector<analysis::Finding> findings_only_in(Runs side, Runs other) const {
    std::vector<analysis::Finding> found;
    std::set<std::string_view> listed;
    for (const analysis::Finding& finding : side.front().summary.findings) {
      const auto has_it = [&](const Run& run) { return has_finding(run, finding.id); };
      const bool by_chance = finding.saving > 0 && result_.overall.verdict == Verdict::same;
      if (!by_chance && std::ranges::all_of(side, has_it) && std::ranges::none_of(other, has_it) &&
          listed.insert(finding.id).second) {
        found.push_back(finding);
      }
    }
    return found;
  }

  Runs before_, after_;
  const Options& options_;
  std::vector<const Run*> runs_;
  Comparison result_;
};

}  // namespace

Run run_of(std::string name, const model::Recording& recording, const Progress& progress) {
  return run_of(std::move(name), recording.catalog(), analysis::summarize(recording, progress));
}

Run run_of(std::string name, const model::Catalog& catalog, analysis::Summary summary) {
  Run run{std::move(name), std::move(summary), catalog.run};
  // A program that gives up early is no faster.
  if (catalog.run.ending.starts_with("exit code") && catalog.run.ending != "exit code 0") {
    run.summary.complete = false;
    run.summary.notices.insert(
        run.summary.notices.begin(),
        {"failed", "The program failed with " + catalog.run.ending + '.', true});
  }
  for (const model::Conditions& conditions : catalog.conditions) {
    const auto is_it = [&](const analysis::DeviceUse& use) {
      return use.device.uuid == conditions.uuid;
    };
    if (std::ranges::any_of(run.summary.devices, is_it)) run.conditions.push_back(conditions);
  }
  return run;
}

Comparison compare_runs(std::span<const Run> before, std::span<const Run> after,
                        const Options& options) {
  return Comparer(before, after, options).compare();
}

}  // namespace kernscope::compare
