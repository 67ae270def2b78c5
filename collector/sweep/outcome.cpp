#include "sweep/outcome.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "support/error.hpp"
#include "support/units.hpp"

namespace kernscope::sweep {
namespace {

using Times = std::vector<double>;

Times logarithms(Times times) {
  for (double& time : times) time = std::log(time);
  return times;
}

/// Timing noise grows with the time, so the error is that of logarithms.
compare::Verdict judge_speedup(double speedup, const compare::Uncertainty* error, double risk,
                               double tolerance) {
  if (error == nullptr) return compare::Verdict::unclear;
  const double change = -std::log(speedup);
  return compare::judge({1, 1 + change, error->margin(risk), true}, std::log1p(tolerance));
}

Words short_names(const Words& inputs) {
  Words names;
  for (const std::string& input : inputs) names.push_back(std::filesystem::path(input).filename());
  const std::set<std::string> distinct(names.begin(), names.end());
  return distinct.size() == inputs.size() && !distinct.contains("") ? names : inputs;
}

// A run without a GPU is the rival of those that had one, so it goes into their column.
Words gpus_by_input(const Study& study) {
  Words gpus(study.plan.inputs.size());
  std::string any = "no GPU";
  for (const Result& result : study.results) {
    if (!result.gpu.empty()) any = gpus[result.input] = result.gpu;
  }
  std::ranges::replace(gpus, std::string(), any);
  return gpus;
}

class Evaluator {
 public:
  Evaluator(const Plan& plan, const PropertyTable& table, double tolerance)
      : plan_(plan), table_(table) {
    outcome_.phase = plan.phase;
    outcome_.answers_checked = plan.checks_answers;
    outcome_.tolerance = tolerance;
  }

  void add(const Study& study) {
    const Plan& plan = study.plan;
    if (plan.variants != plan_.variants || plan.phase != plan_.phase ||
        plan.checks_answers != plan_.checks_answers || plan.answer_text != plan_.answer_text) {
      fail("{}: its variants, phase or check of answers differ from the first study's",
           study.folder);
    }
    const std::vector<std::size_t> rows = rows_for(plan.inputs);
    const Words gpus = gpus_by_input(study);
    for (const Result& result : study.results) {
      const std::size_t row = rows[result.input];
      outcome_.simulated |= result.simulated;
      if (!result.failure.empty()) {
        add_failure(row, result);
        continue;
      }
      const std::size_t column =
          first_column_of(result.gpu.empty() ? gpus[result.input] : result.gpu) + result.variant;
      check_sameness(study, result, column, row);
      times_[{column, row}].push_back(static_cast<double>(result.time_ns));
      Input& input = outcome_.inputs[row];
      input.answers_differ |=
          answers_.try_emplace(row, result.answer).first->second != result.answer;
      for (const auto& [name, value] : result.properties) {
        input.properties[property_name(name)] = value;
      }
    }
  }

  Outcome finish() {
    list_properties();
    for (std::size_t index = 0; index < outcome_.columns.size(); ++index) fill(index);
    std::int64_t unfinished = 0;
    for (std::size_t row = 0; row < outcome_.inputs.size(); ++row) unfinished += is_unfinished(row);
    if (unfinished > 0) {
      outcome_.warnings.push_back("Results are missing for " + count_of(unfinished, "input") + '.');
    }
    return std::move(outcome_);
  }

 private:
  std::vector<std::size_t> rows_for(const Words& paths) {
    const Words names = short_names(paths);
    std::vector<std::size_t> rows;
    for (std::size_t index = 0; index < names.size(); ++index) {
      const auto [entry, added] = rows_.try_emplace(names[index], outcome_.inputs.size());
      rows.push_back(entry->second);
      if (!added) continue;
      const Properties* given = properties_of(table_, paths[index]);
      outcome_.inputs.push_back({names[index], given != nullptr ? *given : Properties()});
      if (given == nullptr && !table_.empty()) {
        outcome_.warnings.push_back("The file of properties has none for " + names[index] + '.');
      }
    }
    return rows;
  }

  // One median must not span two files that share a name, or two programs.
  void check_sameness(const Study& study, const Result& result, std::size_t column,
                      std::size_t row) {
    const std::size_t split = result.fingerprint.rfind(' ') + 1;
    const std::string input = result.fingerprint.substr(split);
    if (input_prints_.try_emplace(row, input).first->second != input) {
      fail("{}: its {} is another file than that of an earlier study", study.folder,
           outcome_.inputs[row].name);
    }
    const Words& commands = study.plan.commands;
    const std::string command = result.variant < commands.size() ? commands[result.variant] : "";
    const std::string program = result.fingerprint.substr(0, split) +
                                command.substr(std::min(command.find(' '), command.size()));
    if (program_prints_.try_emplace(column, program).first->second != program) {
      fail("{}: its variant {} is another program than in an earlier study on that GPU",
           study.folder, plan_.variants[result.variant]);
    }
  }

  std::size_t first_column_of(const std::string& gpu) {
    Words& gpus = outcome_.gpus;
    const auto index = static_cast<std::size_t>(std::ranges::find(gpus, gpu) - gpus.begin());
    if (index == gpus.size()) {
      gpus.push_back(gpu);
      for (const std::string& variant : plan_.variants) {
        outcome_.columns.push_back({variant, gpu, &variant == plan_.variants.data()});
      }
    }
    return index * plan_.variants.size();
  }

  void add_failure(std::size_t row, const Result& result) {
    const auto [entry, added] =
        failures_.try_emplace({row, result.variant, result.failure}, outcome_.failures.size());
    if (!added) {
      ++outcome_.failures[entry->second].runs;
      return;
    }
    outcome_.failures.push_back(
        {outcome_.inputs[row].name, plan_.variants[result.variant], result.failure, result.folder});
  }

  void list_properties() {
    std::set<std::string> names;
    for (Input& input : outcome_.inputs) {
      Properties& known = input.properties;
      if (known.contains("edges") && known.contains("vertices") && known["vertices"] >= 1) {
        known.try_emplace("average_degree", known["edges"] / known["vertices"]);
      }
      for (const auto& [name, value] : known) names.insert(name);
    }
    for (const char* usual : {"vertices", "edges", "average_degree"}) {
      if (names.erase(usual) > 0) outcome_.properties.emplace_back(usual);
    }
    outcome_.properties.insert(outcome_.properties.end(), names.begin(), names.end());
  }

  bool is_unfinished(std::size_t row) const {
    std::set<std::string_view> variants;
    for (const Column& column : outcome_.columns) {
      if (column.cells[row].runs > 0) variants.insert(column.variant);
    }
    return variants.size() < plan_.variants.size();
  }

  void fill(std::size_t index) {
    Column& column = outcome_.columns[index];
    const std::size_t baseline = index - index % plan_.variants.size();
    const std::size_t tests = outcome_.inputs.size() * (plan_.variants.size() - 1);
    std::vector<std::pair<Times, Times>> pairs;
    for (std::size_t row = 0; row < outcome_.inputs.size(); ++row) {
      const Times &times = times_[{index, row}], &base = times_[{baseline, row}];
      Cell& cell = column.cells.emplace_back(Cell{times.size()});
      if (times.empty()) continue;
      cell.median_ns = compare::median(times);
      if (base.empty() || outcome_.inputs[row].answers_differ) continue;
      cell.speedup = compare::median(base) / *cell.median_ns;
      pairs.emplace_back(logarithms(base), logarithms(times));
      cell.verdict = verdict_on(column, {&pairs.back(), 1}, *cell.speedup, tests);
    }
    if (!pairs.empty()) summarize(column, pairs);
    for (const std::string& property : outcome_.properties) correlate(column, property);
  }

  compare::Verdict verdict_on(const Column& column, std::span<const std::pair<Times, Times>> pairs,
                              double speedup, std::size_t tests) const {
    if (column.is_baseline) return compare::Verdict::same;
    // The median of normal values has this much more error than their mean.
    constexpr double of_median = 1.2533;
    compare::Uncertainty error;
    const bool is_known = std::ranges::all_of(pairs, [&](const auto& pair) {
      const double weight = of_median / static_cast<double>(pairs.size());
      return compare::add_error_of_runs(pair.first, pair.second, weight, error);
    });
    return judge_speedup(speedup, is_known ? &error : nullptr, compare::risk_for_each(tests),
                         outcome_.tolerance);
  }

  void summarize(Column& column, std::span<const std::pair<Times, Times>> pairs) const {
    Times speedups;
    for (const Cell& cell : column.cells) {
      if (cell.speedup) speedups.push_back(*cell.speedup);
    }
    column.min_speedup = std::ranges::min(speedups);
    column.max_speedup = std::ranges::max(speedups);
    column.geomean_speedup = std::exp(compare::mean(logarithms(speedups)));
    column.verdict = verdict_on(column, pairs, *column.geomean_speedup, plan_.variants.size() - 1);
  }

  void correlate(Column& column, const std::string& property) const {
    Times values, speedups;
    for (std::size_t row = 0; row < column.cells.size(); ++row) {
      const Properties& known = outcome_.inputs[row].properties;
      const std::optional<double>& speedup = column.cells[row].speedup;
      if (!speedup || !known.contains(property)) continue;
      values.push_back(known.at(property));
      speedups.push_back(*speedup);
    }
    const std::optional<double> r = compare::correlation(values, speedups);
    const bool significant =
        r && std::ranges::max(speedups) > std::ranges::min(speedups) * (1 + outcome_.tolerance) &&
        compare::is_significant(*r, values.size(),
                                0.05 / static_cast<double>(outcome_.properties.size()));
    column.correlations.push_back({property, r, significant});
  }

  const Plan& plan_;
  const PropertyTable& table_;
  Outcome outcome_;
  std::map<std::string, std::size_t> rows_;
  std::map<std::pair<std::size_t, std::size_t>, Times> times_;  // By column and row.
  std::map<std::size_t, std::string> answers_, input_prints_, program_prints_;
  std::map<std::tuple<std::size_t, std::size_t, std::string>, std::size_t> failures_;
};

}  // namespace

bool Outcome::is_clean() const {
  return failures.empty() && std::ranges::none_of(inputs, &Input::answers_differ);
}

Outcome evaluate(std::span<const Study> studies, const PropertyTable& table, double tolerance) {
  Evaluator evaluator(studies.front().plan, table, tolerance);
  for (const Study& study : studies) evaluator.add(study);
  return evaluator.finish();
}

}  // namespace kernscope::sweep
