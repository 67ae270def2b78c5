// What the stack of an iteration is made of, from the bottom up.
#pragma once

#include <QColor>
#include <QString>

#include "timeline/breakdown.hpp"

namespace kernscope::viewer {

/// Kernels, copies, each cause of idle time, and idle time of no known cause.
inline constexpr std::size_t layer_count = 2 + std::size(analysis::cause_names) + 1;
using Layers = std::array<model::Ns, layer_count>;

Layers layers_of(const timeline::IterationBar& bar);  // Summed over its iterations.
model::Ns sum_of(const Layers& layers);
QString layer_name(std::size_t layer);
QColor layer_colour(std::size_t layer);

/// The mean height of its iterations' stacks.
double height_of(const timeline::IterationBar& bar);

/// The top of the axis. A few bars that would flatten all others rise beyond it.
double ceiling_of(const std::vector<timeline::IterationBar>& bars);

}  // namespace kernscope::viewer
