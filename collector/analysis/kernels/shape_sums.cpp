#include "analysis/kernels/shape_sums.hpp"

#include <bit>
#include <utility>

#include "support/scattered.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_exact_shapes = 32;

// An outlier takes this many medians, and so much longer that it is no jitter.
constexpr Ns outlier_factor = 4, min_excess = 20'000;

int width_of(std::int64_t number) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number)));
}

// It has at least twice the blocks, and for each of them it is no outlier.
bool grid_explains(std::int64_t blocks, Ns duration, std::int64_t usual_blocks, Ns median) {
  if (usual_blocks == 0 || blocks / 2 < usual_blocks) return false;
  const double growth = static_cast<double>(blocks) / static_cast<double>(usual_blocks);
  return static_cast<double>(duration) <= growth * outlier_factor * static_cast<double>(median);
}

}  // namespace

Shape shape_of(const model::Catalog& catalog, const model::Event& kernel) {
  const model::Label& label = catalog.label(kernel);
  Shape shape{{kernel.value, label.grid_y, label.grid_z},
              {label.block_x, label.block_y, label.block_z},
              label.registers,
              std::int64_t{label.static_shared} + label.dynamic_shared};
  shape.occupancy = occupancy_of(shape, catalog.devices[catalog.track(kernel).device]);
  return shape;
}

ShapeSums::ShapeSums(const model::Recording& recording, const Summary& summary,
                     const KernelRows& rows)
    : catalog_(recording.catalog()),
      labels_(catalog_.labels.size()),
      kernels_(summary.kernels.size()),
      overlaps_(recording, [this](const model::Event& launch, OutlierCause cause) {
        add_outlier(launch, cause);
      }) {
  for (std::int32_t index = 0; index < std::ssize(kernels_); ++index) {
    kernels_[index].median = summary.kernels[index].median;
  }
  std::map<std::array<std::int64_t, 5>, std::uint32_t> forms;
  for (std::size_t id = 0; id < labels_.size(); ++id) {
    if (rows[id] == model::unknown) continue;
    const model::Label& label = catalog_.labels[id];
    const auto form =
        forms.try_emplace({label.block_x, label.block_y, label.block_z, label.registers,
                           std::int64_t{label.static_shared} + label.dynamic_shared},
                          forms.size());
    labels_[id] = {rows[id], form.first->second};
  }
}

std::size_t ShapeSums::KeyHash::operator()(const Key& key) const {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t hash = key.x;
  for (const std::uint64_t part : {key.y, key.z, static_cast<std::int32_t>(key.form), key.device}) {
    hash = hash * odd + part;
  }
  return scattered(hash);
}

void ShapeSums::Row::merge(const Row& other) {
  timing.merge(other.timing);
  least_blocks = std::min(least_blocks, other.least_blocks);
  if (other.most_blocks <= most_blocks) return;
  most_blocks = other.most_blocks;
  largest = other.largest;
}

void ShapeSums::Slow::merge(const Slow& other) {
  if (other.timing.max > timing.max) longest = other.longest;
  timing.merge(other.timing);
  most_blocks = std::max(most_blocks, other.most_blocks);
}

std::int64_t ShapeSums::blocks_of(const model::Event& launch) const {
  const model::Label& label = catalog_.label(launch);
  return Shape::volume({launch.value, label.grid_y, label.grid_z});
}

ShapeSums::Key ShapeSums::folded(Key key, std::int64_t blocks) {
  return {width_of(blocks), 0, 0, key.form, key.device};
}

void ShapeSums::add(const model::Event& operation) {
  const std::int32_t index = labels_[operation.label].kernel;
  bool is_outlier = false;
  if (index != model::unknown) {
    add_kernel(operation, kernels_[index]);
    const Ns median = kernels_[index].median, duration = operation.duration();
    is_outlier = duration / outlier_factor >= median && duration - median >= min_excess;
  }
  overlaps_.add(operation, is_outlier);
}

void ShapeSums::add_kernel(const model::Event& launch, Kernel& kernel) {
  const model::Label& label = catalog_.label(launch);
  const std::int64_t blocks = blocks_of(launch);
  const Ns duration = launch.duration();
  const Key key{launch.value, label.grid_y, label.grid_z, labels_[launch.label].form,
                catalog_.track(launch).device};
  kernel.rows[kernel.is_folded ? folded(key, blocks) : key].merge(
      {{1, duration, duration, duration}, launch, blocks, blocks});
  if (const Ns off = std::abs(duration - kernel.median); off < kernel.off_median) {
    kernel.off_median = off;
    kernel.usual_blocks = blocks;
  }
  if (kernel.is_folded || kernel.rows.size() <= max_exact_shapes) return;
  kernel.is_folded = true;
  for (const auto& [exact, row] : std::exchange(kernel.rows, decltype(kernel.rows)())) {
    kernel.rows[folded(exact, row.most_blocks)].merge(row);
  }
}

void ShapeSums::add_outlier(const model::Event& launch, OutlierCause cause) {
  const std::int64_t blocks = blocks_of(launch);
  const Ns duration = launch.duration();
  slow_[{labels_[launch.label].kernel, cause, width_of(blocks), width_of(duration)}].merge(
      {{1, duration, duration, duration}, launch, blocks});
}

std::vector<Outliers> ShapeSums::outliers() const {
  std::map<std::pair<std::int32_t, OutlierCause>, Slow> by_cause;
  for (const auto& [key, slow] : slow_) {
    const auto [index, overlap, blocks_width, duration_width] = key;
    const Kernel& kernel = kernels_[index];
    const bool by_grid =
        overlap != OutlierCause::migration &&
        grid_explains(slow.most_blocks, slow.timing.mean(), kernel.usual_blocks, kernel.median);
    by_cause[{index, by_grid ? OutlierCause::larger_grid : overlap}].merge(slow);
  }
  std::vector<Outliers> rows;
  rows.reserve(by_cause.size());
  for (const auto& [key, slow] : by_cause) {
    rows.push_back({key.first, key.second, slow.timing, slow.longest.start - catalog_.run.start,
                    slow.most_blocks, kernels_[key.first].usual_blocks});
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Outliers& row) { return row.timing.total; });
  return rows;
}

KernelShapes ShapeSums::finish() {
  overlaps_.finish();
  KernelShapes result{.outliers = outliers()};
  result.shapes.reserve(kernels_.size());
  for (std::int32_t index = 0; index < std::ssize(kernels_); ++index) {
    const auto first = std::ssize(result.shapes);
    for (const auto& [key, row] : std::exchange(kernels_[index].rows, decltype(Kernel::rows)())) {
      result.shapes.push_back({index, catalog_.devices[key.device].number,
                               shape_of(catalog_, row.largest), row.least_blocks, row.timing});
    }
    std::sort(result.shapes.begin() + first, result.shapes.end(),
              [](const ShapeTimes& a, const ShapeTimes& b) {
                return std::tie(b.timing.total, a.shape.grid, a.shape.block, a.device) <
                       std::tie(a.timing.total, b.shape.grid, b.shape.block, b.device);
              });
  }
  return result;
}

}  // namespace kernscope::analysis
