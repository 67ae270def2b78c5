#pragma once

#include <string>
#include <string_view>

#include "support/file.hpp"

namespace kernscope::timeline {

/// Bytes that one thread writes once, and that any may then read. A little stays in memory, and
/// only more than that needs a temporary file.
class SpillFile {
 public:
  struct Extent {
    std::int64_t offset = 0, size = 0;
  };

  Extent append(std::string_view bytes) {
    const Extent extent{written_ + std::ssize(tail_), std::ssize(bytes)};
    tail_.append(bytes);
    if (tail_.size() > max_tail_bytes) {
      if (!file_) file_ = unnamed_file();
      write_at(file_, tail_.data(), tail_.size(), written_);
      written_ += std::ssize(tail_);
      tail_.clear();
    }
    return extent;
  }

  std::string read(Extent extent) const {
    if (extent.offset >= written_) return tail_.substr(extent.offset - written_, extent.size);
    std::string bytes(extent.size, '\0');
    read_at(file_, bytes.data(), bytes.size(), extent.offset);
    return bytes;
  }

 private:
  static constexpr std::size_t max_tail_bytes = 1 << 20;

  Descriptor file_;
  std::int64_t written_ = 0;
  std::string tail_;
};

}  // namespace kernscope::timeline
