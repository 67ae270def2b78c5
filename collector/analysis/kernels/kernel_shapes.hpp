// Kernels by launch shape, and their slow launches. docs/analysis.md defines the terms.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/timing.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis {

/// How much of a multiprocessor a kernel can fill.
struct Occupancy {
  std::int32_t blocks = 0, warps = 0, max_warps = 0;
  std::vector<std::string> limits;  // Empty if it is full.
};

/// What the source does not say is 0.
struct Shape {
  std::array<std::int64_t, 3> grid{}, block{};
  std::int32_t registers = 0;
  std::int64_t shared_bytes = 0;  // Static and dynamic.
  std::optional<Occupancy> occupancy;

  std::int64_t blocks() const { return volume(grid); }
  std::int64_t threads() const { return volume(block); }

  static std::int64_t volume(const std::array<std::int64_t, 3>& sizes) {
    std::int64_t product = 0;
    const bool overflows = __builtin_mul_overflow(sizes[0], sizes[1], &product) ||
                           __builtin_mul_overflow(product, sizes[2], &product);
    return overflows ? INT64_MAX : std::max<std::int64_t>(product, 0);
  }
};

/// By the toolkit's own calculation; nothing if the shape or the device is not known well enough.
std::optional<Occupancy> occupancy_of(const Shape& shape, const model::Device& device);

/// Launches of one shape or, where a kernel has too many, of grids within a factor of two.
struct ShapeTimes {
  std::int32_t kernel = 0;  // An index into Summary::kernels.
  std::int32_t device = 0;  // Its number.
  Shape shape;              // With the largest of the grids.
  std::int64_t least_blocks = 0;
  Timing timing;
};

enum class OutlierCause : std::uint8_t { migration, larger_grid, other_stream, unknown };
inline constexpr std::string_view outlier_cause_names[] = {"migration", "larger_grid",
                                                           "other_stream", "unknown"};

/// A kernel's launches that took far longer than its median, for one cause.
struct Outliers {
  std::int32_t kernel = 0;
  OutlierCause cause = OutlierCause::unknown;
  Timing timing;
  Ns longest_start = 0;  // From the start of the run.
  std::int64_t most_blocks = 0, usual_blocks = 0;
};

/// Half of the kernel's time goes to shorter launches than this, and half to longer ones.
struct TypicalLaunch {
  Shape shape;
  Ns duration = 0;
  std::int64_t skip = 0;   // Earlier launches of its process that ncu knows by the same name.
  bool counts_all = true;  // The recording has the program's launches from the first.
  std::string command;
};

struct KernelShapes {
  std::vector<ShapeTimes> shapes;         // By kernel, and then the longest first.
  std::vector<Outliers> outliers;         // The longest first.
  std::optional<TypicalLaunch> dominant;  // Of the first kernel, if it is most of the run.
};

}  // namespace kernscope::analysis
