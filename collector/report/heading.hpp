// The top and the foot of text reports. Each function gives whole lines, of at most 80 cells.
#pragma once

#include <string>

#include "report/cells.hpp"
#include "report/formats.hpp"

namespace kernscope::report {

inline constexpr int max_detail_width = 30;

/// What was recorded, on which GPU and by what.
std::string title(const Report& report);

/// That the GPU is simulated, what is missing, and the recording's other notices.
Lines warnings(const Report& report);

/// Which timers are wrong, how much the GPU worked, where it idled and how long the run took.
Lines verdict(const Report& report);

// The same for a window, which wraps its text itself.
std::vector<std::string> warning_sentences(const analysis::Summary& summary);
std::string headline(const analysis::Summary& summary);
std::string verdict_sentences(const Report& report);  // They follow the headline.

/// What this recording cannot tell, and what recording added to the run.
Lines caveats(const Report& report);

}  // namespace kernscope::report
