#include "record/samples/address_space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstring>
#include <fstream>
#include <utility>

namespace kernscope::record {
namespace {

constexpr std::size_t max_frames = 128;

// Code that is generated at run time is in no file.
constexpr char generated_code[] = "[generated code]";

}  // namespace

// Reading them holds up the process's own mmap, so it may take only a small share of the time.
void AddressSpace::read_mappings() {
  constexpr int times_the_cost = 200;
  const std::int64_t now = spool::clock_ns(CLOCK_MONOTONIC);
  if (now < next_reading_) return;
  const std::int64_t cpu_before = spool::clock_ns(CLOCK_THREAD_CPUTIME_ID);
  mappings_.clear();
  std::ifstream list(fmt::format("/proc/{}/maps", memory_.pid()));
  for (std::string line; std::getline(list, line);) {
    const std::size_t rights = line.find(' ') + 1;
    if (rights + 2 >= line.size() || line[rights + 2] != 'x') continue;
    Mapping mapping;
    int path = 0;
    // NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers.
    std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n",
                &mapping.start, &mapping.end, &mapping.offset, &mapping.inode, &path);
    mapping.path = line.substr(path);
    if (mapping.path.empty()) mapping.path = generated_code;
    mappings_.push_back(std::move(mapping));
  }
  next_reading_ = now + times_the_cost * (spool::clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
}

AddressSpace::Mapping* AddressSpace::known_mapping_at(Address address) {
  const auto after = std::ranges::upper_bound(mappings_, address, {}, &Mapping::start);
  return after != mappings_.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

std::optional<NativeFrame> AddressSpace::frame_at(Address address) {
  if (known_mapping_at(address) == nullptr) read_mappings();
  Mapping* mapping = known_mapping_at(address);
  if (mapping == nullptr) return std::nullopt;
  if (mapping->module == nullptr) {
    std::unique_ptr<UnwindTables>& module = modules_[{mapping->path, mapping->inode}];
    if (!module) {
      module = std::make_unique<UnwindTables>(mapping->path, mapping->end - mapping->start);
    }
    mapping->module = module.get();
  }
  return NativeFrame{mapping->module,
                     mapping->module->address_of(address - mapping->start + mapping->offset)};
}

// Whether a call lies just before the candidate, and can have led to the callee.
bool AddressSpace::may_return_from(Address candidate, Address callee) {
  constexpr unsigned char direct_call = 0xe8, indirect = 0xff;
  constexpr Address max_function_bytes = 64 * 1024;
  using Code = std::array<unsigned char, 8>;
  if (known_mapping_at(candidate) == nullptr) return false;
  const Code code = memory_.read<Code>(candidate - sizeof(Code)).value_or(Code{});
  if (code[3] == direct_call) {
    std::int32_t distance = 0;
    std::memcpy(&distance, &code[4], sizeof distance);
    const Address target = candidate + distance;
    if (callee - target < max_function_bytes) return true;
    // A stub that leads to another module starts with a jump, perhaps behind two prefixes.
    const Code stub = memory_.read<Code>(target).value_or(Code{});
    const auto jumps = [&](int at) { return stub[at] == indirect && stub[at + 1] == 0x25; };
    return known_mapping_at(candidate) != known_mapping_at(callee) &&
           (jumps(0) || jumps(4) || jumps(5));
  }
  return std::ranges::any_of(std::array{1, 2, 4, 5, 6}, [&](int at) {
    return code[at] == indirect && (code[at + 1] & 0x38) == 0x10;
  });
}

// Of a waiting thread the kernel shows no frame pointer. A frame that needs one ends at the first
// return address that fits, and that has a plausible frame pointer below it if its caller needs
// one.
Address AddressSpace::search_frame_end(Address instruction, Address from,
                                       std::span<const Address> words) {
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (!may_return_from(words[index], instruction)) continue;
    const Address end = from + (index + 1) * sizeof(Address);
    const std::optional<NativeFrame> caller = frame_at(words[index] - 1);
    if (!caller) continue;
    const UnwindRule::Base base = caller->module->rule_at(caller->address).base;
    const bool points_upwards = words[index - 1] - end < words.size_bytes();
    if (base != UnwindRule::Base::frame_pointer || points_upwards) return end;
  }
  return 0;
}

std::vector<NativeFrame> AddressSpace::unwind(spool::Registers registers,
                                              std::span<const Address> stack, Address stop_at,
                                              std::uint32_t era) {
  if (std::exchange(era_, era) != era) mappings_.clear();
  const Address bottom = registers.stack;
  const auto index_of = [&](Address address) { return (address - bottom) / sizeof(Address); };
  const std::optional<NativeFrame> last = stop_at != 0 ? frame_at(stop_at) : std::nullopt;
  std::vector<NativeFrame> frames;
  while (frames.size() < max_frames) {
    const std::optional<NativeFrame> frame = frame_at(registers.instruction);
    if (!frame || (last && frame->module == last->module)) break;
    frames.push_back(*frame);
    const UnwindRule rule = frame->module->rule_at(frame->address);
    if (rule.base == UnwindRule::Base::none) break;
    const Address base =
        rule.base == UnwindRule::Base::stack_pointer ? registers.stack : registers.frame;
    const Address end = base != 0 ? base + rule.size
                                  : search_frame_end(registers.instruction, registers.stack,
                                                     stack.subspan(index_of(registers.stack)));
    if (end <= registers.stack || index_of(end - 8) >= stack.size()) break;
    // On the way out of a function the slot lies below the stack, and is in the register again.
    const Address slot = end + rule.saved_frame_pointer;
    if (rule.saved_frame_pointer != 0 && index_of(slot) < stack.size()) {
      registers.frame = stack[index_of(slot)];
    }
    // A return address may already belong to the next line.
    registers.instruction = stack[index_of(end - 8)] - 1;
    registers.stack = end;
  }
  return frames;
}

}  // namespace kernscope::record
