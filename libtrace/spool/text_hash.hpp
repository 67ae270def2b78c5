#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace kernscope::spool {

/// A 64-bit hash that is never 0, and takes two multiplications for a short name. libtrace has no
/// C++ runtime to borrow one from, and takes equal hashes for equal texts.
inline std::uint64_t text_hash(std::string_view text) {
  const auto mix = [](std::uint64_t a, std::uint64_t b) {
    const auto product =
        static_cast<__uint128_t>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  };
  const auto load = [&]<typename Word>(std::size_t offset, Word word) -> std::uint64_t {
    std::memcpy(&word, text.data() + offset, sizeof word);
    return word;
  };
  const std::size_t size = text.size();
  std::uint64_t state = 0, first = 0, last = 0;
  if (size >= 8) {
    std::size_t offset = 0;
    for (; size - offset > 16; offset += 16) {
      state = mix(load(offset, state), load(offset + 8, state) ^ state);
    }
    first = load(size >= 16 ? size - 16 : 0, first);
    last = load(size - 8, last);
  } else if (size >= 4) {
    first = load(0, std::uint32_t{});
    last = load(size - 4, std::uint32_t{});
  } else {
    for (const char letter : text) first = first << 8 | static_cast<unsigned char>(letter);
  }
  const std::uint64_t hash = mix(mix(first, last ^ state), size);
  return hash != 0 ? hash : 1;
}

}  // namespace kernscope::spool
