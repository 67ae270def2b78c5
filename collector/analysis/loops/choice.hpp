#pragma once

#include "analysis/loops/chains.hpp"

namespace kernscope::analysis::looping {

/// One way to see a stretch as a loop.
struct Reading {
  Chain chain;
  Run run;
  Index peers = 0;  // Symbols that occur once for each iteration, if the marker is one.
};

/// Of readings that overlap, the one that a programmer would give. The runs do not overlap.
std::vector<Run> choose(std::vector<Reading> readings);

}  // namespace kernscope::analysis::looping
