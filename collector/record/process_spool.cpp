#include "record/process_spool.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

namespace kernscope::record {
namespace {

constexpr std::size_t max_round_bytes = 4 * 1024 * 1024;

}  // namespace

ProcessSpool::ProcessSpool(std::string path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_RDWR | O_CLOEXEC)) {
  if (!file_) fail_with_errno("cannot open the spool file " + path_);
  header_ = map_shared<spool::ProcessHeader>(file_, 0);
}

bool ProcessSpool::process_is_alive() const {
  return flock(file_.get(), LOCK_SH | LOCK_NB) != 0;
}

void ProcessSpool::find_new_chunks() {
  // Read first: every chunk up to this sequence is then sure to be marked as taken.
  const std::uint64_t last_sequence = header_->last_sequence;
  if (last_sequence == last_sequence_) return;
  last_sequence_ = last_sequence;
  const std::size_t count = std::min<std::size_t>(header_->chunk_count, spool::max_chunks);
  while (segments_.size() < count / spool::chunks_per_segment) {
    segments_.push_back(map_shared<spool::Chunk>(
        file_, sizeof(spool::ProcessHeader) + segments_.size() * spool::segment_bytes,
        spool::chunks_per_segment));
  }
  is_open_.resize(segments_.size() * spool::chunks_per_segment);

  const std::ptrdiff_t known = std::ssize(open_chunks_);
  for (std::uint32_t index = 0; index < is_open_.size(); ++index) {
    if (is_open_[index] || header_->chunk_states[index] != spool::ChunkState::taken) continue;
    spool::Chunk* chunk =
        segments_[index / spool::chunks_per_segment].get() + index % spool::chunks_per_segment;
    if (chunk->sequence > last_sequence) continue;
    is_open_[index] = true;
    open_chunks_.push_back({index, chunk});
  }
  std::sort(
      open_chunks_.begin() + known, open_chunks_.end(),
      [](const OpenChunk& a, const OpenChunk& b) { return a.chunk->sequence < b.chunk->sequence; });
}

std::vector<Piece> ProcessSpool::take(bool control, std::size_t max_bytes) {
  find_new_chunks();
  std::vector<Piece> pieces;
  std::size_t bytes = 0;
  for (OpenChunk& open : open_chunks_) {
    const spool::Chunk& chunk = *open.chunk;
    if ((chunk.writer == spool::control_writer) != control || open.done) continue;
    if (bytes >= max_bytes) {
      has_backlog_ = true;
      break;
    }
    // The seal is read first: once it is set, the length is final.
    const spool::Seal seal = chunk.seal;
    const std::uint32_t used =
        std::clamp<std::uint32_t>(chunk.used, open.read, sizeof chunk.records);
    open.done = seal != spool::Seal::open;
    if (used == open.read && !open.done) continue;
    pieces.push_back({chunk.writer,
                      chunk.thread,
                      {chunk.records + open.read, chunk.records + used},
                      seal == spool::Seal::writer_ended});
    bytes += used - open.read;
    open.read = used;
  }
  return pieces;
}

std::vector<Piece> ProcessSpool::take_thread_pieces() {
  has_backlog_ = false;
  return take(false, max_round_bytes);
}

std::vector<Piece> ProcessSpool::take_control_pieces() {
  return take(true, SIZE_MAX);
}

void ProcessSpool::recycle() {
  std::erase_if(open_chunks_, [&](const OpenChunk& open) {
    if (open.done) {
      is_open_[open.index] = false;
      header_->chunk_states[open.index] = spool::ChunkState::free;
    }
    return open.done;
  });
}

void ProcessSpool::remove_file() const {
  unlink(path_.c_str());
}

}  // namespace kernscope::record
