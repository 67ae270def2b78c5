#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace kernscope {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// $TMPDIR, or else /tmp.
std::string temporary_folder();

/// A file in the temporary folder that has no name, so that no ending leaves it behind.
Descriptor unnamed_file();

void write_at(const Descriptor& file, const void* data, std::size_t size, std::int64_t offset);
void read_at(const Descriptor& file, void* data, std::size_t size, std::int64_t offset);

/// All of a small file, such as one under /proc; empty if it cannot be read.
std::string read_small_file(const std::string& path);

}  // namespace kernscope
