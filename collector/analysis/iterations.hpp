// The iterations of a loop that was found, or the calls of a phase that repeats.
#pragma once

#include "analysis/explanation.hpp"
#include "analysis/loops/paged.hpp"

namespace kernscope::analysis {

enum class Bound { work, latency, host };
inline constexpr std::string_view bound_names[] = {"work", "latency", "host"};

/// The sums over the operations of one iteration.
struct Load {
  /// What an operation takes that does next to nothing.
  static constexpr Ns empty_operation = 2000;

  std::int64_t operations = 0;
  Ns kernel_time = 0, copy_time = 0;  // Memsets count as copies.
  Ns work_time = 0;                   // Both, less what empty operations would take.
  std::int64_t blocks = 0;            // Of the largest grid.

  void add(const model::Label& label, std::uint32_t grid_x, Ns duration) {
    ++operations;
    work_time += std::max<Ns>(0, duration - empty_operation);
    (label.kind == model::Kind::kernel ? kernel_time : copy_time) += duration;
    if (label.kind != model::Kind::kernel) return;
    // CUDA allows no more in y and z, and so the product cannot overflow.
    const auto side = [](std::int32_t size) { return std::clamp<std::int64_t>(size, 1, 65535); };
    blocks = std::max(blocks, std::min<std::int64_t>(grid_x, INT32_MAX) * side(label.grid_y) *
                                  side(label.grid_z));
  }
};

struct Iteration {
  Ns start = 0, time = 0, idle = 0;
  Load load;
  std::optional<double> frontier;  // The sum of the notes of that name.

  Bound bound() const;
};

/// Where iterations are kept. Null if they are only summed.
using IterationFile = std::shared_ptr<looping::PageFile>;

class IterationSeries {
 public:
  /// The first iteration with the greatest value. They are numbered from 1.
  struct Peak {
    std::int64_t iteration = 0;  // 0 if no value is positive.
    double value = 0, sum = 0;
  };
  struct Sums {
    std::int64_t count = 0;
    Ns kernel_time = 0, copy_time = 0, idle = 0;
    std::array<std::int64_t, std::size(bound_names)> count_by_bound{};
    Shares<Bound, std::size(bound_names)> time_by_bound;
    Peak kernel_peak, block_peak, frontier_peak;
  };

  explicit IterationSeries(IterationFile file);

  void add(const Iteration& iteration);

  const Sums& sums() const { return sums_; }

  /// All of them with Settings::keeps_iterations, and else none. One thread may read at a time.
  std::int64_t kept() const { return kept_ ? kept_->size() : 0; }
  Iteration operator[](std::int64_t index) const { return (*kept_)[index]; }

 private:
  using Pages = looping::Paged<Iteration, 256>;

  Sums sums_;
  IterationFile file_;
  std::unique_ptr<Pages> kept_;
};

}  // namespace kernscope::analysis
