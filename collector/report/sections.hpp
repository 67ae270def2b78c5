// The tables that text reports are made of. They refer to the summary.
#pragma once

#include "analysis/summary.hpp"
#include "report/table.hpp"

namespace kernscope::report {

// What ran: sections.cpp.
Section kernel_section(const analysis::Summary& summary);
Section launch_section(const analysis::Summary& summary);
Section transfer_section(const analysis::Summary& summary);
Section call_section(const analysis::Summary& summary);

// What the program marked or timed: span_sections.cpp.
Section phase_section(const analysis::Summary& summary);
Section operator_section(const analysis::Summary& summary);
Section timer_section(const analysis::Summary& summary);

// The course of the run: run_sections.cpp.
Section part_section(const analysis::Summary& summary);
Section folded_part_section(const analysis::Summary& summary);  // A few rows, however many loops.
Section loop_section(const analysis::Summary& summary);
Section critical_path_section(const analysis::Summary& summary);

// Stages, notes and overlap: graph_sections.cpp.
Section stage_section(const analysis::Summary& summary);
Section span_stage_section(const analysis::Summary& summary);
Section note_section(const analysis::Summary& summary);
Section overlap_section(const analysis::Summary& summary);

/// "gather 50%, dense 20%": the greatest first, and none under 1%.
std::string stage_shares(const analysis::Stages& stages);

/// In full up to a trillion if it is whole: "23,947,347", "2.4".
std::string noted_text(double value);

// Idle time: gap_sections.cpp.
Section cause_section(const analysis::Summary& summary);
Section main_cause_section(const analysis::Summary& summary);  // Of the loop that holds most of it.
Section gap_site_section(const analysis::Summary& summary);
Section device_gap_section(const analysis::Summary& summary);
Section part_gap_section(const analysis::Summary& summary);
Section phase_gap_section(const analysis::Summary& summary);

}  // namespace kernscope::report
