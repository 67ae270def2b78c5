#include "sweep/run_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "support/error.hpp"

namespace kernscope::sweep {

// It is in the run's folder, as the temporary one may be far smaller.
RunOutput::RunOutput(std::string path)
    : path_(std::move(path)),
      unmasked_(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (!unmasked_ || unlink(path_.c_str()) != 0) {
    fail_with_errno(path_ + ": cannot create the file");
  }
}

void RunOutput::each_line(const std::function<void(std::string_view)>& take) const {
  constexpr std::int64_t piece_bytes = 1 << 16;
  const std::int64_t size = lseek(descriptor(), 0, SEEK_END);
  std::string text;
  for (std::int64_t offset = 0; offset < size; offset += piece_bytes) {
    const std::size_t kept = text.size(), count = std::min(piece_bytes, size - offset);
    text.resize(kept + count);
    read_at(unmasked_, &text[kept], count, offset);
    std::size_t start = 0;
    for (auto end = text.find('\n', kept); end != std::string::npos; end = text.find('\n', start)) {
      take(std::string_view(text).substr(start, end + 1 - start));
      start = end + 1;
    }
    text.erase(0, start);
  }
  if (!text.empty()) take(text);
}

void RunOutput::save(const OutputMask& mask) const {
  std::ofstream file(path_, std::ios::binary);
  each_line([&](std::string_view line) { file << mask(line); });
  if (!file.flush()) fail_with_errno(path_ + ": cannot write");
}

}  // namespace kernscope::sweep
