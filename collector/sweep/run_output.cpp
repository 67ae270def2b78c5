#include "sweep/run_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/error.hpp"

namespace kernscope::sweep {
namespace {

constexpr std::int64_t piece_bytes = 1 << 16;
constexpr std::size_t compared_bytes = 256;

// Appends a piece to the open line, and gives away the lines that this completes.
void split(std::string& open_line, std::string_view piece, std::string_view line_ends, auto take) {
  for (std::size_t end = 0; (end = piece.find_first_of(line_ends)) != std::string_view::npos;) {
    take(open_line.append(piece.substr(0, end + 1)));
    open_line.clear();
    piece.remove_prefix(end + 1);
  }
  open_line += piece;
}

// The program shares the descriptor's position, which must therefore stay.
std::string piece_at(const Descriptor& file, std::int64_t offset) {
  std::string piece(piece_bytes, '\0');
  piece.resize(std::max<ssize_t>(0, pread(file.get(), piece.data(), piece.size(), offset)));
  return piece;
}

}  // namespace

// It is in the run's folder, as the temporary one may be far smaller.
RunOutput::RunOutput(std::string path, const OutputMask& mask)
    : path_(std::move(path)),
      mask_(mask),
      unmasked_(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (!unmasked_ || unlink(path_.c_str()) != 0) {
    fail_with_errno(path_ + ": cannot create the file");
  }
}

void RunOutput::each_line(const std::function<void(std::string_view)>& take) const {
  const std::int64_t size = lseek(descriptor(), 0, SEEK_END);
  std::string line;
  for (std::int64_t offset = 0; offset < size; offset += piece_bytes) {
    split(line, piece_at(unmasked_, offset), "\n", take);
  }
  if (!line.empty()) take(line);
}

// Returns whether there may be more.
bool RunOutput::copy_piece() {
  // Not before the run has started, which would inherit it.
  if (!masked_.is_open()) masked_.open(path_, std::ios::binary);
  const std::string piece = piece_at(unmasked_, bytes_read_ - std::ssize(last_read_));
  if (!piece.starts_with(last_read_)) {
    // A shell's `>/dev/stderr` has emptied the file.
    bytes_read_ = 0;
    last_read_.clear();
    return true;
  }
  const std::string_view fresh = std::string_view(piece).substr(last_read_.size());
  // A progress bar ends its lines with a carriage return.
  split(open_line_, fresh, "\r\n", [&](std::string_view line) { masked_ << mask_(line); });
  bytes_read_ += std::ssize(fresh);
  last_read_ = piece.substr(piece.size() - std::min(piece.size(), compared_bytes));
  return !fresh.empty();
}

void RunOutput::copy_some() {
  copy_piece();
  masked_.flush();
}

void RunOutput::copy_rest() {
  // A process that has left the run's group could write for ever.
  const std::int64_t size = lseek(descriptor(), 0, SEEK_END);
  while (copy_piece() && bytes_read_ < size) {
  }
  masked_ << mask_(std::exchange(open_line_, {}));
  if (!masked_.flush()) fail_with_errno(path_ + ": cannot write");
}

}  // namespace kernscope::sweep
