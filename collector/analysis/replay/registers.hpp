// Where a replay keeps its times. `find` gives null for a register that was never set.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "analysis/replay/step.hpp"

namespace kernscope::analysis {

/// Earlier than anything, with room to add lags.
inline constexpr Ns long_ago = INT64_MIN / 2;

/// For a replay of the whole run, which comes to use them all. A Time is `long_ago` by default.
template <typename Time>
struct AllRegisters {
  std::vector<Time> times;

  const Time* find(Register index) const {
    return index < times.size() && times[index].ns != long_ago ? &times[index] : nullptr;
  }

  void set(Register index, const Time& time) {
    if (index >= times.size()) [[unlikely]]
      times.resize(index + 1);
    times[index] = time;
  }

  void clear() { times.clear(); }
};

/// For a span, which touches few of them, and of which a program may have thousands open.
template <typename Time>
class FewRegisters {
 public:
  const Time* find(Register index) const {
    const std::size_t page = index / page_size;
    if (page >= pages_.size() || !pages_[page]) return nullptr;
    const Slot& slot = (*pages_[page])[index % page_size];
    return slot.epoch == epoch_ ? &slot.time : nullptr;
  }

  void set(Register index, const Time& time) {
    const std::size_t page = index / page_size;
    if (page >= pages_.size() || !pages_[page]) add_page(page);
    (*pages_[page])[index % page_size] = {time, epoch_};
  }

  void clear() { ++epoch_; }

 private:
  struct Slot {
    Time time;
    std::uint64_t epoch = 0;
  };

  static constexpr std::size_t page_size = 64;
  using Page = std::array<Slot, page_size>;

  [[gnu::noinline]] void add_page(std::size_t page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<Page>();
  }

  std::vector<std::unique_ptr<Page>> pages_;
  std::uint64_t epoch_ = 1;
};

}  // namespace kernscope::analysis
