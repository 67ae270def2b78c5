// Nothing shows which two readings a program subtracts. But a timer's two ends run equally often,
// so counting the reads of each place during the first reading tells most pairs.
#pragma once

#include "analysis/analysis.hpp"
#include "analysis/time/read_places.hpp"

namespace kernscope::analysis {

struct ReadPlan {
  static constexpr std::int32_t last_read =
      -2;  // Whichever of its group came before, as with laps.

  struct Spot {
    std::int32_t start = model::unknown;  // The spot of the stopwatch that it stops, if any.
    std::int32_t stops = 0;               // How many spots stop one that it starts.
  };

  std::vector<ReadPlace> places;  // By label.
  std::vector<Spot> spots;
  std::vector<Ns> final_read;  // By track.
};

std::unique_ptr<Analysis> read_planner(const model::Catalog& catalog, ReadPlan& plan);

}  // namespace kernscope::analysis
