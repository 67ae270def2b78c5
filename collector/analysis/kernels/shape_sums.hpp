#pragma once

#include <tsl/robin_map.h>

#include <map>

#include "analysis/analysis.hpp"
#include "analysis/kernels/kernel_shapes.hpp"
#include "analysis/kernels/overlaps.hpp"

namespace kernscope::analysis {

Shape shape_of(const model::Catalog& catalog, const model::Event& kernel);

/// Sums kernels by launch shape, and their outliers by cause.
class ShapeSums {
 public:
  /// The summary has its kernels.
  ShapeSums(const model::Recording& recording, const Summary& summary, const KernelRows& rows);

  /// Takes every operation, by start.
  void add(const model::Event& operation);

  KernelShapes finish();

 private:
  struct Key {
    std::int64_t x = 0;  // Once the kernel is folded: the bit width of its number of blocks.
    std::int32_t y = 0, z = 0;
    std::uint32_t form = 0;  // All of a shape but its grid.
    model::DeviceId device = 0;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };
  struct Row {
    Timing timing;
    model::Event largest;
    std::int64_t least_blocks = INT64_MAX, most_blocks = -1;

    void merge(const Row& other);
  };
  struct Slow {
    Timing timing;
    model::Event longest;
    std::int64_t most_blocks = 0;

    void merge(const Slow& other);
  };
  struct Kernel {
    tsl::robin_map<Key, Row, KeyHash> rows;
    bool is_folded = false;
    Ns median = 0, off_median = INT64_MAX;
    std::int64_t usual_blocks = 0;  // Of the launch that is nearest to the median.
  };
  struct LabelFacts {
    std::int32_t kernel = model::unknown;
    std::uint32_t form = 0;
  };

  void add_kernel(const model::Event& launch, Kernel& kernel);
  void add_outlier(const model::Event& launch, OutlierCause cause);
  std::int64_t blocks_of(const model::Event& launch) const;
  static Key folded(Key key, std::int64_t blocks);
  std::vector<Outliers> outliers() const;

  const model::Catalog& catalog_;
  std::vector<LabelFacts> labels_;
  std::vector<Kernel> kernels_;
  Overlaps overlaps_;

  // Whether a grid is larger than usual is known only at the end. So these go by kernel, overlap,
  // and the bit widths of blocks and of duration.
  std::map<std::tuple<std::int32_t, OutlierCause, int, int>, Slow> slow_;
};

}  // namespace kernscope::analysis
