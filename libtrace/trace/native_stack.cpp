#include "trace/native_stack.hpp"

#include <algorithm>

#include "trace/java_caller.hpp"

namespace kernscope::trace {
namespace {

using spool::Origin;

// A read, and the wrappers that may lie round it, such as now() within Timer::stop().
constexpr int max_read_frames = 3;

void add(Stack& stack, std::uintptr_t address) {
  stack.add({address}, module_era.load(std::memory_order_relaxed));
}

// Goes on to the first frame of another owner, unless that is more than `most` frames away.
bool leave_owner(Unwinder& unwinder, int most, std::uintptr_t& last_address) {
  for (const Owner owner = unwinder.owner(); unwinder.owner() == owner; --most) {
    last_address = unwinder.address();
    if (most == 0 || !unwinder.step()) return false;
  }
  return true;
}

// Julia's top level is interpreted, and calls the ready-made time_ns or time. They are tiny, so the
// adapter through which the interpreter enters one lies just behind its read.
std::uintptr_t julia_top_level_caller(Unwinder& unwinder) {
  constexpr std::uintptr_t max_bytes = 256;
  const std::uintptr_t read = unwinder.address();
  std::uintptr_t adapter = 0;
  const bool is_interpreted = leave_owner(unwinder, 2, adapter) && unwinder.owner() == Owner::julia;
  return is_interpreted && adapter - read - 1 < max_bytes ? read : 0;
}

// A program's read goes from generated code straight to the runtime's clock function. The runtime's
// own reads lie deeper.
bool capture_runtime_read(Stack& stack, Unwinder& unwinder) {
  const Owner runtime = unwinder.owner();
  std::uintptr_t entry = 0, caller = 0;
  if (!leave_owner(unwinder, runtime == Owner::java ? 1 : 2, entry)) return false;
  if (unwinder.owner() == Owner::nobody) {
    caller = runtime == Owner::java ? java_caller(unwinder, entry) : unwinder.address();
  } else if (unwinder.owner() == Owner::julia_image) {
    caller = julia_top_level_caller(unwinder);
  }
  stack.origin = Origin::runtime_read;
  stack.add({caller, static_cast<std::intptr_t>(runtime)}, 0);
  return caller != 0;
}

void walk_from_call(Stack& stack, Unwinder unwinder) {
  constexpr int max_depth = 128;
  std::uint64_t seen = 0;
  for (int depth = 0; depth < max_depth && stack.count < Stack::max_frames && unwinder.step();
       ++depth) {
    if (unwinder.owner() != Owner::user) continue;
    // The frames beyond a recursion would make ever new stacks for one site.
    const std::uintptr_t address = unwinder.address();
    const std::uint64_t bit = std::uint64_t{1} << address % 64;
    if ((seen & bit) != 0 &&
        std::any_of(stack.frames, stack.frames + stack.count,
                    [&](const auto& frame) { return frame.code == address; })) {
      return;
    }
    seen |= bit;
    add(stack, address);
  }
}

bool walk_from_read(Stack& stack, Unwinder unwinder) {
  stack.origin = Origin::native_read;
  if (unwinder.owner() == Owner::java || unwinder.owner() == Owner::julia) {
    return capture_runtime_read(stack, unwinder);
  }
  if (unwinder.owner() == Owner::clock_library) {
    std::uintptr_t entry = 0;
    if (!leave_owner(unwinder, 3, entry)) return false;
    stack.origin = Origin::wrapped_read;
    add(stack, entry);
  }
  if (unwinder.owner() != Owner::user) return false;
  int left = max_read_frames;
  do {
    add(stack, unwinder.address());
  } while (--left > 0 && unwinder.step() && unwinder.owner() == Owner::user);
  return true;
}

}  // namespace

// Each is in one piece, so that the unwinder stays in registers.

__attribute__((flatten)) void capture_native_call(Stack& stack, const void* frame, StackMemo& memo,
                                                  bool is_launch) {
  stack.origin = is_launch ? Origin::native_launch : Origin::native_call;
  walk_from_call(stack, Unwinder(frame, &memo));
  memo.key = stack.count > 0 ? stack.key() : 0;
}

__attribute__((flatten)) bool capture_native_read(Stack& stack, const void* frame,
                                                  StackMemo* memo) {
  const bool is_users = walk_from_read(stack, Unwinder(frame, memo));
  if (memo == nullptr) return is_users;
  memo->key = is_users ? stack.key() : 0;
  // The callers in generated code are found by more than the stack's words.
  if (stack.origin == Origin::runtime_read) memo->abandon();
  return is_users;
}

void describe_native_frame(const Stack::Frame& frame, SiteText& text) {
  // A return address may already belong to the next line.
  const std::uintptr_t address = frame.code - 1;
  if (const std::optional<Module> module = module_at(address)) {
    char path[1024], id[128];
    text.add_frame(module->absolute_path(path), module->build_id(id), address - module->bias);
  }
}

void describe_runtime_frames(const Stack& stack, SiteText& text) {
  const Stack::Frame& frame = stack.frames[0];
  text.add_frame(static_cast<Owner>(frame.instruction) == Owner::java ? "Java" : "Julia", "",
                 frame.code);
}

}  // namespace kernscope::trace
