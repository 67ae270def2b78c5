// The answers behind Timeline's functions of the same names.
#pragma once

#include "timeline/contents.hpp"

namespace kernscope::timeline {

// In pixels.cpp. The looks of these pieces are still tags.
bool pieces(const Level& level, const View& view, Deadline deadline, std::vector<Piece>& pieces);
bool gap_pieces(const Level& causes, const View& view, Deadline deadline,
                std::vector<Piece>& pieces);
bool shares(const Level& level, const View& view, Deadline deadline, std::vector<float>& shares);
bool amounts(const Level& level, const View& view, Deadline deadline,
             std::vector<std::int64_t>& bytes);

// In search.cpp.
std::optional<Item> item_at(const Contents& contents, RowId row, std::int32_t level, Window window);
std::optional<Item> neighbour(const Contents& contents, const Item& item, bool forward);

/// It is quicker for knowing that nothing wanted is shorter than `least`.
std::optional<Item> find(const Contents& contents, const std::vector<bool>& wanted_looks,
                         const Item& from, bool forward, const Progress& progress, Ns least = 0);

/// The longest of the wanted looks that starts in the window.
std::optional<Item> longest(const Contents& contents, const std::vector<bool>& wanted_looks,
                            Window window, const Progress& progress);

/// Where a recorded event is shown.
std::optional<Item> item_of(const Contents& contents, const model::Event& event);

// In phases.cpp.
std::vector<analysis::Phase> phases_in(const Contents& contents, Window window,
                                       const Progress& progress);
std::vector<analysis::Timer> timers_in(const Contents& contents, Window window,
                                       const Progress& progress);
analysis::Gaps gaps_in(const Contents& contents, Window window);
std::optional<Item> longest_of_phase(const Contents& contents, std::int32_t phase, Window window,
                                     const Progress& progress);

/// The times of this range; and the node of the innermost phase that this call was made in.
std::optional<Timed> phase_call(const Contents& contents, const model::Event& range);
std::int32_t node_round(const Contents& contents, const model::Event& call);

// Each in a file of its name.
Details details(const Contents& contents, const Item& item);
Place evidence(const Contents& contents, const analysis::Finding& finding, Window working);
Window working_stretch(const Contents& contents);

/// How far into the window a time lies, from 0 to 1.
inline double share_at(Ns time, Window window) {
  const double start = static_cast<double>(window.start);
  const double length = std::max(1.0, static_cast<double>(window.end) - start);
  return std::clamp((static_cast<double>(time) - start) / length, 0.0, 1.0);
}

}  // namespace kernscope::timeline
