// What both the text report and the viewer say.
#pragma once

#include "analysis/summary.hpp"

namespace kernscope::report {

/// "your own code", "leaving a wait".
std::string_view meaning_of(analysis::Cause cause);

/// "stopped too early", "sound, 71% of its loop".
std::string timer_note(const analysis::Summary& summary, const analysis::Timer& timer);

/// What it should have read, if that is known.
std::optional<model::Ns> true_time(const analysis::Timer& timer);

/// What bounds the iterations, and where they peak. `of` follows the word "iterations".
std::string series_sentences(const analysis::IterationSeries& series, std::string_view of = "");

}  // namespace kernscope::report
