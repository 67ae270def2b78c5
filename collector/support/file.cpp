#include "support/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "support/error.hpp"

namespace kernscope {

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

Descriptor unnamed_file() {
  std::string path = temporary_folder() + "/kernscope-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) fail_with_errno("cannot create a temporary file in " + temporary_folder());
  unlink(path.c_str());
  return file;
}

void write_at(const Descriptor& file, const void* data, std::size_t size, std::int64_t offset) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = pwrite(file.get(), static_cast<const char*>(data) + done, size - done,
                                 offset + static_cast<off_t>(done));
    if (count < 0) fail_with_errno("cannot write a temporary file in " + temporary_folder());
    done += count;
  }
}

void read_at(const Descriptor& file, void* data, std::size_t size, std::int64_t offset) {
  if (pread(file.get(), data, size, offset) != static_cast<ssize_t>(size)) {
    fail_with_errno("cannot read a temporary file in " + temporary_folder());
  }
}

std::string read_small_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  char buffer[4096];
  for (ssize_t count = 0; file && (count = read(file.get(), buffer, sizeof buffer)) > 0;) {
    text.append(buffer, count);
  }
  return text;
}

}  // namespace kernscope
