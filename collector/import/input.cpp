#include "import/input.hpp"

#include <sys/stat.h>
#include <zlib.h>

#include "support/error.hpp"

namespace kernscope::import {
namespace {

constexpr std::size_t head_bytes = 512;
constexpr unsigned packed_buffer_bytes = 64 * 1024;

// Real traces grow up to 40-fold, and a file of one repeated byte 1,000-fold.
constexpr std::int64_t max_expansion = 500;
constexpr std::int64_t bytes_free_of_limit = 256 << 20;

}  // namespace

void Input::Close::operator()(gzFile_s* file) const {
  gzclose(file);
}

Input::Input(std::string path) : path_(std::move(path)), head_(head_bytes, '\0') {
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0) fail("{}", std::strerror(errno));
  if (S_ISDIR(status.st_mode)) fail("this is a folder; name the files in it");
  if (S_ISREG(status.st_mode)) file_bytes_ = status.st_size;
  file_.reset(gzopen(path_.c_str(), "rbe"));
  if (!file_) fail("{}", std::strerror(errno));
  gzbuffer(file_.get(), packed_buffer_bytes);
  head_.resize(unpack(head_.data(), head_.size()));
}

bool Input::is_plain_file() const {
  return file_bytes_ > 0 && gzdirect(file_.get()) != 0;
}

std::size_t Input::read(char* buffer, std::size_t size) {
  const std::size_t from_head = head_.copy(buffer, size, head_given_);
  head_given_ += from_head;
  return from_head + unpack(buffer + from_head, size - from_head);
}

double Input::share_read() const {
  if (file_bytes_ == 0) return 0;
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(file_bytes_);
}

std::size_t Input::unpack(char* buffer, std::size_t size) {
  const std::size_t count = gzfread(buffer, 1, size, file_.get());
  int problem = Z_OK;
  gzerror(file_.get(), &problem);
  if (problem == Z_ERRNO) fail("{}", std::strerror(errno));
  if (problem == Z_BUF_ERROR) fail("the gzip data is cut short");
  if (problem != Z_OK) fail("the gzip data is damaged");

  unpacked_bytes_ += static_cast<std::int64_t>(count);
  if (file_bytes_ > 0 && unpacked_bytes_ > bytes_free_of_limit &&
      unpacked_bytes_ / max_expansion > gzoffset(file_.get())) {
    fail("the gzip data grows more than {}-fold; if that is right, unpack it first", max_expansion);
  }
  return count;
}

}  // namespace kernscope::import
