#include "panels/iteration_layers.hpp"

#include "base/text.hpp"
#include "base/theme.hpp"
#include "report/wording.hpp"

namespace kernscope::viewer {
namespace {

constexpr std::size_t first_cause = 2, unexplained = layer_count - 1;

analysis::Cause cause_of(std::size_t layer) {
  return static_cast<analysis::Cause>(layer - first_cause);
}

}  // namespace

Layers layers_of(const timeline::IterationBar& bar) {
  Layers layers{bar.kernel_time, bar.copy_time};
  std::ranges::copy(bar.gaps.times, layers.begin() + first_cause);
  layers[unexplained] = bar.idle - bar.gaps.total();
  return layers;
}

model::Ns sum_of(const Layers& layers) {
  return std::accumulate(layers.begin(), layers.end(), model::Ns{0});
}

QString layer_name(std::size_t layer) {
  if (layer < first_cause) return layer == 0 ? "kernels" : "copies, memsets";
  if (layer == unexplained) return "idle: cause unclear";
  return "idle: " + plain(report::meaning_of(cause_of(layer)));
}

QColor layer_colour(std::size_t layer) {
  if (layer < first_cause) return layer == 0 ? theme().kernel : theme().copy;
  if (layer == unexplained) return mixed(theme().line, theme().faint_text, 0.2);
  return theme().of_cause(cause_of(layer));
}

double height_of(const timeline::IterationBar& bar) {
  return static_cast<double>(sum_of(layers_of(bar))) / static_cast<double>(bar.count);
}

double ceiling_of(const std::vector<timeline::IterationBar>& bars) {
  std::vector<double> heights;
  heights.reserve(bars.size());
  for (const timeline::IterationBar& bar : bars) heights.push_back(height_of(bar));
  std::ranges::sort(heights, std::greater());
  const std::size_t few = std::max<std::size_t>(1, heights.size() / 50);
  const bool towers = heights.size() > 3 && heights[few] > 0 && heights[0] > 4 * heights[few];
  return std::max(1.0, towers ? 1.5 * heights[few] : heights[0]);
}

}  // namespace kernscope::viewer
