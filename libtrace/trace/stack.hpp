// The frames that may be the user's, at the moment of a CUDA call or a clock read.
#pragma once

#include <bit>
#include <span>

#include "spool/site_text.hpp"
#include "trace/writer.hpp"

namespace kernscope::trace {

struct Stack {
  struct Frame {
    std::uintptr_t code;        // A return address, or a Python code object.
    std::intptr_t instruction;  // In Python: the offset in that code.
  };
  static constexpr int max_frames = 32;

  /// `era` changes whenever the same address may have come to mean other code.
  void add(Frame frame, std::uint64_t era) {
    frames[count++] = frame;
    hash =
        (std::rotl(hash, 29) ^ frame.code) * 0x9e3779b97f4a7c15 + (era << 32) + frame.instruction;
  }

  /// The same for equal stacks, and never 0.
  std::uint64_t key() const {
    const std::uint64_t mixed = (hash ^ hash >> 32) * 0xd1b54a32d192ed03;
    return (mixed ^ mixed >> 32) | std::uint64_t{1} << 63;
  }

  spool::Origin origin;
  int count = 0;
  std::uint64_t hash = 0;
  Frame frames[max_frames];
};

/// Writes the text of spool/site_text.hpp. Frames that find no room are left out. It allocates
/// nothing.
class SiteText {
 public:
  SiteText(std::span<char> room, spool::Origin origin, std::string_view kernel);

  void add_frame(std::string_view file, std::string_view detail, std::uint64_t number);
  std::string_view text() const { return {room_.data(), size_}; }

 private:
  void add_field(std::string_view field);

  std::span<char> room_;
  std::size_t size_ = 0;
  std::string_view last_file_;
};

/// Only while the stack's frames are still live.
std::string_view describe(const Stack& stack, std::string_view kernel, std::span<char> room);

}  // namespace kernscope::trace
