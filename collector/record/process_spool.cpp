#include "record/process_spool.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "record/records.hpp"

namespace kernscope::record {
namespace {

constexpr std::size_t max_round_bytes = 4 * 1024 * 1024;

// To touch a page beyond the end of the file would kill the collector.
std::size_t chunks_in(const Descriptor& file) {
  const off_t bytes = lseek(file.get(), 0, SEEK_END);
  if (bytes < off_t{sizeof(spool::ProcessHeader)}) fail("a spool file has been cut short");
  return (bytes - sizeof(spool::ProcessHeader)) / spool::chunk_bytes;
}

}  // namespace

ProcessSpool::ProcessSpool(const std::string& path)
    : file_(open(path.c_str(), O_RDWR | O_CLOEXEC)) {
  if (!file_) fail_with_errno("cannot open the spool file " + path);
  header_ = map_shared<spool::ProcessHeader>(file_, 0);
}

bool ProcessSpool::process_is_alive() const {
  return flock(file_.get(), LOCK_SH | LOCK_NB) != 0;
}

std::int64_t ProcessSpool::dropped() const {
  constexpr std::uint64_t most = std::uint64_t{1} << 48;  // More is a scribble.
  return static_cast<std::int64_t>(
      std::min(header_->dropped_by_spool + header_->dropped_by_cupti, most));
}

spool::Chunk& ProcessSpool::chunk_at(std::uint32_t index) const {
  return segments_[index / spool::chunks_per_segment].get()[index % spool::chunks_per_segment];
}

void ProcessSpool::map_new_segments() {
  std::size_t count = std::min<std::size_t>(header_->chunk_count, spool::max_chunks);
  if (segments_.size() >= count / spool::chunks_per_segment) return;
  count = std::min(count, chunks_in(file_));
  while (segments_.size() < count / spool::chunks_per_segment) {
    segments_.push_back(map_shared<spool::Chunk>(
        file_, sizeof(spool::ProcessHeader) + segments_.size() * spool::segment_bytes,
        spool::chunks_per_segment));
  }
  is_open_.resize(segments_.size() * spool::chunks_per_segment);
}

void ProcessSpool::find_new_chunks() {
  // Read first: every chunk up to this sequence is then sure to be marked as taken.
  const std::uint64_t last_sequence = header_->last_sequence;
  if (last_sequence == last_sequence_) return;
  last_sequence_ = last_sequence;
  map_new_segments();

  const std::ptrdiff_t known = std::ssize(open_chunks_);
  for (std::uint32_t index = 0; index < is_open_.size(); ++index) {
    if (is_open_[index] || header_->chunk_states[index] != spool::ChunkState::taken) continue;
    const std::uint64_t sequence = chunk_at(index).sequence;
    if (sequence > last_sequence) continue;
    is_open_[index] = true;
    open_chunks_.push_back({index, sequence});
  }
  std::ranges::sort(open_chunks_.begin() + known, open_chunks_.end(), {}, &OpenChunk::sequence);
}

// The collector that wrote the checkpoint may have lived to recycle some.
void ProcessSpool::find_kept_chunks() {
  map_new_segments();
  std::erase_if(open_chunks_, [&](const OpenChunk& open) {
    return open.index >= is_open_.size() ||
           header_->chunk_states[open.index] != spool::ChunkState::taken ||
           chunk_at(open.index).sequence != open.sequence;
  });
  for (const OpenChunk& open : open_chunks_) is_open_[open.index] = true;
}

std::vector<Piece> ProcessSpool::take(bool control, std::size_t max_bytes) {
  find_new_chunks();
  std::vector<Piece> pieces;
  std::size_t bytes = 0;
  for (OpenChunk& open : open_chunks_) {
    if (open.done) continue;
    const spool::Chunk& chunk = chunk_at(open.index);
    if ((chunk.writer == spool::control_writer) != control) continue;
    if (bytes >= max_bytes) {
      has_backlog_ = true;
      break;
    }
    const spool::Tick call_start = chunk.call_start;
    // The seal is read first: once it is set, the length is final.
    const spool::Seal seal = chunk.seal;
    const std::uint32_t used =
        std::clamp<std::uint32_t>(chunk.used, open.read, sizeof chunk.records);
    open.done = seal != spool::Seal::open;
    const ShownCall call{chunk.writer, chunk.call_name, chunk.call_site, call_start};
    // Only if the call has lasted meanwhile do these slots and records belong to it.
    if (call_start != 0 && !open.done && chunk.call_start == call_start) {
      shown_calls_.push_back(call);
    }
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
  shown_calls_.clear();
  return take(false, max_round_bytes);
}

std::vector<Piece> ProcessSpool::take_control_pieces() {
  return take(true, SIZE_MAX);
}

std::size_t ProcessSpool::spent_chunks() const {
  return std::ranges::count(open_chunks_, true, &OpenChunk::done);
}

void ProcessSpool::recycle() {
  std::erase_if(open_chunks_, [&](const OpenChunk& open) {
    chunk_at(open.index).saved = open.read;
    if (open.done) {
      is_open_[open.index] = false;
      header_->chunk_states[open.index] = spool::ChunkState::free;
    }
    return open.done;
  });
}

std::int64_t ProcessSpool::unsaved_records() {
  find_new_chunks();
  std::int64_t count = 0;
  for (const OpenChunk& open : open_chunks_) {
    const spool::Chunk& chunk = chunk_at(open.index);
    if (chunk.writer == spool::control_writer) continue;
    const std::uint32_t used = std::min<std::uint32_t>(chunk.used, sizeof chunk.records);
    for_each_record({chunk.records + std::min(chunk.saved, used), chunk.records + used},
                    [&](const RawRecord& record) {
                      const spool::Type type = record.head.type;
                      count += type != spool::Type::text && type != spool::Type::cost ? 1 : 0;
                    });
  }
  return count;
}

}  // namespace kernscope::record
