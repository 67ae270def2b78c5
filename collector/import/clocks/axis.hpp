#pragma once

#include <span>

#include "model/recording.hpp"

namespace kernscope::import {

/// Where each of several recordings lies on one time axis, whose 0 is the earliest start.
struct Axis {
  model::Ns origin_unix_ns = 0;
  std::vector<model::Ns> shifts;       // By recording: what to add to its times.
  std::vector<model::Notice> notices;  // How well they are aligned.
};

/// By the time of day, corrected by the collectives that ranks on different hosts share.
Axis align(std::span<const model::Recording> recordings);

}  // namespace kernscope::import
