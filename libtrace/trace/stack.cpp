#include "trace/stack.hpp"

#include <charconv>

#include "trace/native_stack.hpp"
#include "trace/python_stack.hpp"

namespace kernscope::trace {

SiteText::SiteText(std::span<char> room, spool::Origin origin, std::string_view kernel)
    : room_(room) {
  const char letter = static_cast<char>(origin);
  add_field({&letter, 1});
  add_field(kernel.size() < room.size() / 2 ? kernel : "");
}

void SiteText::add_frame(std::string_view file, std::string_view detail, std::uint64_t number) {
  char digits[20];
  const char* end = std::to_chars(std::begin(digits), std::end(digits), number).ptr;
  const bool repeated = file == last_file_;
  if (size_ + (repeated ? 0 : file.size()) + detail.size() + sizeof digits + 3 > room_.size()) {
    // A later frame would pass for the caller of the last.
    room_ = room_.first(size_);
    return;
  }
  if (!repeated) last_file_ = {room_.data() + size_, file.size()};
  add_field(repeated ? "" : file);
  add_field(detail);
  add_field({digits, end});
}

void SiteText::add_field(std::string_view field) {
  for (const char letter : field) room_[size_++] = letter != '\0' ? letter : '?';
  room_[size_++] = '\0';
}

std::string_view describe(const Stack& stack, std::string_view kernel, std::span<char> room) {
  using spool::Origin;
  SiteText text(room, stack.origin, kernel);
  const bool in_python = stack.origin == Origin::python_call ||
                         stack.origin == Origin::python_read || stack.origin == Origin::timeit_read;
  if (stack.origin == Origin::runtime_read) {
    describe_runtime_frames(stack, text);
    return text.text();
  }
  for (const Stack::Frame& frame : std::span(stack.frames, stack.count)) {
    (in_python ? describe_python_frame : describe_native_frame)(frame, text);
  }
  return text.text();
}

}  // namespace kernscope::trace
