#include "analysis/captured_time.hpp"

#include "analysis/timing.hpp"

namespace kernscope::analysis {

CapturedTime::CapturedTime(const std::vector<model::Window>& windows) : windows_(windows) {
  Ns sum = 0;
  for (const model::Window& window : windows) {
    before_.push_back(sum);
    accumulate(sum, window.end - window.start);
  }
}

Ns CapturedTime::until(Ns time) const {
  const auto after = std::partition_point(windows_.begin(), windows_.end(),
                                          [&](const auto& window) { return window.start < time; });
  if (after == windows_.begin()) return 0;
  const std::size_t last = after - windows_.begin() - 1;
  return before_[last] + (std::min(time, windows_[last].end) - windows_[last].start);
}

}  // namespace kernscope::analysis
