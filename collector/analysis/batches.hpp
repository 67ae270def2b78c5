#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/event.hpp"

namespace kernscope::analysis {

/// A series of times as at most 16 sums of consecutive ones, which show its spread even where
/// neighbours are alike. Two series of one length are cut at the same places.
class Batches {
 public:
  void add(model::Ns time) { add_at(count_, time); }

  /// Adds to the item with this index. Items that were skipped are 0.
  void add_at(std::int64_t index, model::Ns time) {
    if (index >= count_) count_ = index + 1;
    if ((index >> shift_) >= std::ssize(sums_)) make_room();
    sums_[index >> shift_] += static_cast<double>(time);
  }

  std::int64_t count() const { return count_; }
  const std::vector<double>& sums() const { return sums_; }

  /// How many items a sum holds. Only the last may hold fewer than the others.
  std::int64_t count_in(std::size_t batch) const {
    return std::min(std::int64_t{1} << shift_, count_ - static_cast<std::int64_t>(batch << shift_));
  }

 private:
  void make_room();

  std::vector<double> sums_;
  std::int64_t count_ = 0;
  int shift_ = 0;
};

}  // namespace kernscope::analysis
