// Walks a native stack at a few nanoseconds a frame. The unwind tables are read once for each
// return address, and the rule that they give is kept in one word. It takes no lock.
#pragma once

#include <atomic>
#include <bit>

#include "trace/modules.hpp"
#include "trace/stack_memo.hpp"

namespace kernscope::trace {

struct FrameRule {
  static constexpr int set_bits = 10;

  std::uint64_t address_tag : 47 - set_bits;
  std::uint64_t owner : 3;
  std::uint64_t from_frame_pointer : 1;  // Else the size counts from the stack pointer.
  std::uint64_t size_words : 17;         // 0 if the caller cannot be found.
  std::uint64_t frame_pointer_slot : 6;  // Words below the frame's end; 0 if it is left alone.
};

namespace detail {
using RuleSet = std::atomic<std::uint64_t>[4];
extern RuleSet frame_rules[1 << FrameRule::set_bits];
FrameRule learn_frame_rule(std::uintptr_t address);
}  // namespace detail

class Unwinder {
 public:
  /// Starts at the caller of the function whose __builtin_frame_address(0) this is, and tells the
  /// memo, if there is one, what it reads.
  Unwinder(const void* frame, StackMemo* memo)
      : stack_pointer_(static_cast<const std::uintptr_t*>(frame) + 2),
        saved_frame_pointer_(stack_pointer_ - 2),
        memo_(memo) {
    if (memo != nullptr) memo->restart(frame);
    arrive();
  }

  std::uintptr_t address() const { return address_; }
  Owner owner() const { return static_cast<Owner>(rule_.owner); }

  /// False at the end of the stack, in generated code and at a signal's frame.
  bool step() {
    constexpr std::uintptr_t max_frame_words = 1 << 20;
    const std::uintptr_t* end = stack_pointer_ + rule_.size_words;
    if (rule_.from_frame_pointer != 0) {
      depend_on(saved_frame_pointer_);
      end = frame_pointer() + rule_.size_words;
    }
    if (rule_.size_words == 0 ||
        static_cast<std::uintptr_t>(end - stack_pointer_ - 1) > max_frame_words) {
      return false;
    }
    if (rule_.frame_pointer_slot != 0) saved_frame_pointer_ = end - rule_.frame_pointer_slot;
    stack_pointer_ = end;
    arrive();
    return true;
  }

  // For generated code, whose frames have no tables.
  const std::uintptr_t* stack_pointer() const { return stack_pointer_; }
  const std::uintptr_t* frame_pointer() const {
    return reinterpret_cast<const std::uintptr_t*>(*saved_frame_pointer_);
  }

 private:
  void depend_on(const std::uintptr_t* place) {
    if (memo_ != nullptr) memo_->depend_on(place);
  }

  void arrive() {
    depend_on(stack_pointer_ - 1);
    address_ = stack_pointer_[-1];
    for (const auto& known : detail::frame_rules[address_ % std::size(detail::frame_rules)]) {
      rule_ = std::bit_cast<FrameRule>(known.load(std::memory_order_relaxed));
      if (rule_.address_tag == address_ >> FrameRule::set_bits) [[likely]] {
        return;
      }
    }
    rule_ = detail::learn_frame_rule(address_);
  }

  const std::uintptr_t* stack_pointer_;
  const std::uintptr_t* saved_frame_pointer_;
  StackMemo* memo_;
  std::uintptr_t address_ = 0;
  FrameRule rule_{};
};

void forget_unloaded_code();

}  // namespace kernscope::trace
