// Programs reach the same places again and again. A walk follows a chain, in which each step waits
// for the one before, but the words that it read can be checked all at once.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

namespace kernscope::trace {

/// Counts the times that a module may have been unloaded.
extern constinit std::atomic<std::uint32_t> module_era;

/// The words of a stack that one walk depended on, and its result. It starts as all zeros.
class StackMemo {
 public:
  /// Whether a walk from this frame would find the same. It stops at the first word that differs,
  /// so it reads only what that walk would.
  bool holds(const void* frame) const {
    if (frame != frame_ || era_ != module_era.load(std::memory_order_relaxed)) return false;
    for (const Word *word = words_, *end = word + count_; word != end; ++word) {
      if (*word->place != word->value) return false;
    }
    return true;
  }

  void restart(const void* frame) {
    frame_ = frame;
    era_ = module_era.load(std::memory_order_relaxed);
    count_ = 0;
  }

  void depend_on(const std::uintptr_t* place) {
    if (count_ == max_words) return abandon();
    words_[count_++] = {place, *place};
  }

  /// For a walk that depends on more than it can hold.
  void abandon() { frame_ = nullptr; }

  std::uint64_t key;  // Of the Stack; 0 if no frame is the user's.

 private:
  struct Word {
    const std::uintptr_t* place;
    std::uintptr_t value;
  };
  static constexpr std::uint32_t max_words = 126;

  const void* frame_;
  std::uint32_t era_, count_;
  Word words_[max_words];
};

/// One thread's. It starts as all zeros, and most of its pages are never touched.
class StackMemos {
 public:
  /// The likeliest to hold. Sites often share a frame and a hint, but seldom the site before too.
  StackMemo& expected(const void* frame, std::uintptr_t hint) {
    const std::uint64_t mixed =
        (reinterpret_cast<std::uintptr_t>(frame) ^ std::rotl(hint, 20) ^ last_key_) *
        0x9e3779b97f4a7c15;
    return memos_[mixed >> (64 - bits)];
  }

  void passed(std::uint64_t key) { last_key_ = key; }

 private:
  static constexpr int bits = 7;

  std::uint64_t last_key_;
  StackMemo memos_[1 << bits];
};

}  // namespace kernscope::trace
