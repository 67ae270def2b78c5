// Integers in as few bytes as they need: seven bits a byte, lowest first.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernscope::model {

[[noreturn]] void fail_as_bad_zoom();

class Packer {
 public:
  void add(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<char>(value | 0x80));
    bytes.push_back(static_cast<char>(value));
  }

  /// For a value that lies near another, on either side.
  void add_near(std::int64_t value, std::int64_t base) {
    const std::uint64_t offset = static_cast<std::uint64_t>(value) - base;
    add(offset << 1 ^ -(offset >> 63));
  }

  /// Bytes that a reader can skip.
  void add_section(std::string_view section) {
    add(section.size());
    bytes.append(section);
  }

  std::string bytes;
};

/// Fails where the bytes run out.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  std::int64_t next() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>(value);
    }
    fail_as_bad_zoom();
  }

  std::int32_t next_small() { return static_cast<std::int32_t>(next()); }

  std::int64_t next_near(std::int64_t base) {
    const auto folded = static_cast<std::uint64_t>(next());
    return static_cast<std::int64_t>((folded >> 1 ^ -(folded & 1)) + base);
  }

  /// The next one after skipping so many.
  std::string_view section(std::int64_t skipped = 0) {
    for (;; --skipped) {
      const auto size = static_cast<std::size_t>(next());
      if (size > rest_.size()) fail_as_bad_zoom();
      const std::string_view bytes = rest_.substr(0, size);
      rest_.remove_prefix(size);
      if (skipped == 0) return bytes;
    }
  }

  bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace kernscope::model
