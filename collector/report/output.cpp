#include "report/output.hpp"

#define ZLIB_CONST
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>
#include <new>
#include <utility>

namespace kernscope::report {

void Output::write(std::string_view text) {
  while (!text.empty()) {
    if (size_ == capacity) flush();
    const std::size_t copied = text.copy(buffer_.data() + size_, capacity - size_);
    size_ += copied;
    text.remove_prefix(copied);
  }
}

void Output::line(std::string_view text) {
  write(text);
  put('\n');
}

void Output::flush() {
  if (size_ > 0) sink_({buffer_.data(), std::exchange(size_, 0)});
}

Output::Sink descriptor_sink(int descriptor, std::string name) {
  return [descriptor, name = std::move(name)](std::string_view text) {
    while (!text.empty()) {
      const ssize_t written = write(descriptor, text.data(), text.size());
      if (written >= 0) {
        text.remove_prefix(written);
      } else if (errno == EAGAIN) {
        // The recorded program shared this descriptor, and may have left it non-blocking.
        pollfd writable{descriptor, POLLOUT, 0};
        poll(&writable, 1, -1);
      } else if (errno == EPIPE) {
        throw ClosedPipe();
      } else if (errno != EINTR) {
        throw WriteError(fmt::format("{}: cannot write: {}", name, std::strerror(errno)));
      }
    }
  };
}

void write_gzipped(Output& out, const std::function<void(Output&)>& write) {
  constexpr int window_with_gzip_header = MAX_WBITS + 16, memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_with_gzip_header, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, deflateEnd);
  const auto compress = [&](std::string_view text, int mode) {
    stream.next_in = reinterpret_cast<const Bytef*>(text.data());
    stream.avail_in = static_cast<uInt>(text.size());
    do {
      char packed[16 * 1024];
      stream.next_out = reinterpret_cast<Bytef*>(packed);
      stream.avail_out = sizeof packed;
      deflate(&stream, mode);
      out.write({packed, sizeof packed - stream.avail_out});
    } while (stream.avail_out == 0);
  };
  Output plain([&](std::string_view text) { compress(text, Z_NO_FLUSH); });
  write(plain);
  plain.flush();
  compress("", Z_FINISH);
}

}  // namespace kernscope::report
