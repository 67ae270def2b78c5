#pragma once

#include "analysis/replay/survey.hpp"

namespace kernscope::analysis {

/// What recording added, from the costs that libtrace calibrated and the events of each thread.
Distortion distortion_of(const model::Recording& recording, const Survey& survey,
                         const Summary& summary);

}  // namespace kernscope::analysis
