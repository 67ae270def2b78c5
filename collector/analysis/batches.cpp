#include "analysis/batches.hpp"

#include <utility>

namespace kernscope::analysis {

void Batches::make_room() {
  constexpr std::int64_t most_batches = 16;
  for (; ((count_ - 1) >> shift_) >= most_batches; ++shift_) {
    for (std::size_t batch = 1; batch < sums_.size(); ++batch) {
      sums_[batch / 2] += std::exchange(sums_[batch], 0);
    }
  }
  sums_.resize(((count_ - 1) >> shift_) + 1);
}

}  // namespace kernscope::analysis
