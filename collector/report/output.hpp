#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace kernscope::report {

/// Its text starts with the name of what was being written.
struct WriteError : Error {
  using Error::Error;
};

/// The reader of a pipe has left, as `head` does. That is no error, and nothing need be said.
struct ClosedPipe : std::exception {};

/// Buffers text on its way to a sink. What is not flushed is dropped.
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Output(Sink sink) : sink_(std::move(sink)), buffer_(capacity, '\0') {}

  void put(char letter) {
    if (size_ == capacity) flush();
    buffer_[size_++] = letter;
  }
  void write(std::string_view text);
  void line(std::string_view text = "");
  void flush();

 private:
  static constexpr std::size_t capacity = 64 * 1024;

  Sink sink_;
  std::string buffer_;
  std::size_t size_ = 0;
};

/// Writes to a descriptor that is open. Errors start with `name`.
Output::Sink descriptor_sink(int descriptor, std::string name);

/// Passes on as one gzip stream all that `write` writes.
void write_gzipped(Output& out, const std::function<void(Output&)>& write);

}  // namespace kernscope::report
