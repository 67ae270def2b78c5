#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace kernscope::import {

/// The bytes of a file or a pipe, read once from start to end, and unpacked if they are gzipped.
/// Errors do not name the file.
class Input {
 public:
  explicit Input(std::string path);

  const std::string& path() const { return path_; }

  /// The first bytes, by which a format is known. `read` gives them too.
  std::string_view head() const { return head_; }

  /// Whether another reader would find these same bytes at the path.
  bool is_plain_file() const;

  /// Fills the buffer, unless the input ends first. Returns the number of bytes.
  std::size_t read(char* buffer, std::size_t size);

  /// From 0 to 1; always 0 for a pipe.
  double share_read() const;

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  std::size_t unpack(char* buffer, std::size_t size);

  std::string path_;
  std::unique_ptr<gzFile_s, Close> file_;
  std::int64_t file_bytes_ = 0;  // 0 for a pipe.
  std::int64_t unpacked_bytes_ = 0;
  std::string head_;
  std::size_t head_given_ = 0;
};

}  // namespace kernscope::import
