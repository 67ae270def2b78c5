#pragma once

#include "analysis/findings/detector.hpp"

namespace kernscope::analysis {

/// Tallies the calls that a finding is about, to say what they are and where.
class Places {
 public:
  explicit Places(const Evidence& evidence) : evidence_(evidence) {}

  void add(const Step& step, Ns weight);

  std::int64_t count() const { return count_; }
  Ns total() const { return total_; }

  /// The outermost loop with the most weight; null if most of it lies outside loops.
  const Loop* loop() const;

  /// The heaviest source line, else the operator, phase or kernel.
  std::string where() const;

  /// "Each of 100 iterations has 2 cudaMemcpy and 1 cudaFree", or else "The run has 7 cudaFree".
  std::string census() const;

 private:
  struct Sum {
    std::int64_t count = 0;
    Ns weight = 0;
  };

  const Evidence& evidence_;
  std::int64_t count_ = 0, launches_ = 0;
  Ns total_ = 0;
  tsl::robin_map<std::uint64_t, Sum> by_call_and_loop_;
  tsl::robin_map<std::int64_t, Ns> by_phase_, by_operator_, by_operation_;
};

/// The key with the greatest value; the lowest of them if several tie. There must be one.
auto heaviest(const auto& weights) {
  return std::max_element(weights.begin(), weights.end(),
                          [](const auto& a, const auto& b) {
                            return a.second != b.second ? a.second < b.second : b.first < a.first;
                          })
      ->first;
}

/// A typical iteration: "memset > 2 x relax > read".
std::string sequence_of(const Loop& loop, const Names& names);

/// "a, b and c".
std::string listed(const std::vector<std::string>& items);

}  // namespace kernscope::analysis
