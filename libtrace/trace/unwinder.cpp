#include "trace/unwinder.hpp"

#include "trace/guest.hpp"

namespace kernscope::trace {
namespace {

#if defined(__x86_64__)

// libgcc keeps this interface frozen for old programs, and installs no header for it. It is the one
// that gives a frame's rule and not just its result.
struct FrameState {
  static constexpr int registers = 18, frame_pointer = 6, stack_pointer = 7;
  static constexpr char unsaved = 0, saved_at_offset = 1;

  void* unused[2];
  long frame_end_offset, arguments_size;
  long offsets[registers];
  unsigned short frame_end_register, return_address_register;
  char how[registers];
};

extern "C" FrameState* __frame_state_for(void* address, FrameState* state);

void read_unwind_tables(std::uintptr_t address, FrameRule& rule) {
  FrameState state{};
  if (__frame_state_for(reinterpret_cast<void*>(address - 1), &state) == nullptr) return;
  const auto is_saved = [&](int number) {
    return state.how[number] == FrameState::saved_at_offset;
  };
  const int base = state.frame_end_register, returns = state.return_address_register;
  const long size = state.frame_end_offset / 8;
  const long slot = -state.offsets[FrameState::frame_pointer] / 8;
  if ((base != FrameState::frame_pointer && base != FrameState::stack_pointer) ||
      returns >= FrameState::registers || !is_saved(returns) || state.offsets[returns] != -8 ||
      size <= 0 || size >= 1 << 17) {
    return;
  }
  if (is_saved(FrameState::frame_pointer) && slot > 0 && slot < 1 << 6) {
    rule.frame_pointer_slot = slot & 0x3f;
  } else if (state.how[FrameState::frame_pointer] != FrameState::unsaved) {
    return;
  }
  rule.from_frame_pointer = base == FrameState::frame_pointer;
  rule.size_words = size & 0x1ffff;
}

#else

void read_unwind_tables(std::uintptr_t /*address*/, FrameRule& /*rule*/) {}

#endif

}  // namespace

detail::RuleSet detail::frame_rules[1 << FrameRule::set_bits];
constinit std::atomic<std::uint32_t> module_era{0};

FrameRule detail::learn_frame_rule(std::uintptr_t address) {
  const Unnoticed unnoticed;
  const std::optional<Module> module = module_at(address - 1);
  FrameRule rule{};
  rule.address_tag = (address >> FrameRule::set_bits) & 0x1f'ffff'ffff;
  rule.owner = static_cast<unsigned>(module ? module->owner() : Owner::nobody) & 7U;
  if (module) read_unwind_tables(address, rule);
  // The oldest of the set falls out. A race can lose a rule or double one, which does no harm.
  auto word = std::bit_cast<std::uint64_t>(rule);
  for (auto& known : frame_rules[address % std::size(frame_rules)]) word = known.exchange(word);
  return rule;
}

void forget_unloaded_code() {
  ++module_era;
  for (detail::RuleSet& set : detail::frame_rules) {
    for (auto& known : set) {
      if (known.load(std::memory_order_relaxed) != 0) known.store(0, std::memory_order_relaxed);
    }
  }
}

}  // namespace kernscope::trace
