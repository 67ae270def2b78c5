// What both the printed page and the viewer say. None of it has been through `printable`.
#pragma once

#include "compare/comparison.hpp"
#include "sweep/outcome.hpp"

namespace kernscope::contrast {

using Cells = std::vector<std::string>;
using Paragraphs = std::vector<std::string>;

inline constexpr std::string_view simulated_notice =
    "SIMULATED: these times are from the simulated GPU, and not from a real one.";

enum class Unit { time, count, size };

struct ChangeTable {
  std::string_view key, title;
  compare::Changes compare::Comparison::*changes;
  Unit unit = Unit::time;
};

inline constexpr ChangeTable change_tables[] = {
    {"iteration", "AN ITERATION OF THE MAIN LOOP", &compare::Comparison::iteration},
    {"phases", "PHASE", &compare::Comparison::phases},
    {"kernels", "KERNEL", &compare::Comparison::kernels},
    {"copies", "COPY OR MEMSET", &compare::Comparison::copies},
    {"gaps", "IDLE, BY CAUSE", &compare::Comparison::gaps},
    {"counts", "NUMBER OF", &compare::Comparison::counts, Unit::count},
    {"memory", "PEAK MEMORY", &compare::Comparison::memory, Unit::size}};

std::string verdict_sentence(const compare::Comparison& comparison);

/// Name, before, after, change, verdict, and the calls if there are any. An amount that noise may
/// explain is left out.
Cells cells_of(const compare::Change& change, Unit unit);

/// The findings that went and came, and what a single run cannot show.
Paragraphs remarks_on(const compare::Comparison& comparison);

/// What was timed, and against what. The outcome has columns.
std::string subject_sentence(const sweep::Outcome& outcome);

/// What the marks after speed-ups mean.
std::string marks_sentence(const sweep::Outcome& outcome);

// Each ends with a mark or a space, so that the digits line up.
std::string speedup_text(std::optional<double> speedup,
                         std::optional<compare::Verdict> verdict = {});
std::string correlation_text(const sweep::Correlation& correlation);

/// The first row is the header.
std::vector<Cells> speedup_table(const sweep::Outcome& outcome);

/// Answers that differ, runs that failed, and warnings.
Paragraphs problems_of(const sweep::Outcome& outcome);

}  // namespace kernscope::contrast
