// How far two clocks are apart, from the moments at which both saw collectives end.
#pragma once

#include <optional>
#include <span>

#include "model/event.hpp"

namespace kernscope::import {

struct CollectiveEnd {
  model::Ns time = 0;
  std::size_t name = 0;  // A hash.
};

struct Offset {
  model::Ns ns = 0;  // To add to the other clock.
  std::int64_t pairs = 0;
  model::Ns typical_residual = 0, worst_residual = 0;  // The median and the 95th percentile.
  double evidence = 0;                                 // -log of the chance of such a match.
};

/// Both are in time order. Either may start later, and lack some ends. Nothing if no match is
/// better than chance would give.
std::optional<Offset> offset_between(std::span<const CollectiveEnd> reference,
                                     std::span<const CollectiveEnd> other);

}  // namespace kernscope::import
