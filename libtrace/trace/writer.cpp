#include "trace/writer.hpp"

#include <algorithm>
#include <utility>

namespace kernscope::trace {

void Writer::start(std::uint32_t id, std::int32_t thread) {
  cursor_ = limit_ = nullptr;
  chunk_ = nullptr;
  id_ = id;
  thread_ = thread;
  records_until_retry_ = 0;
  std::memset(hashes_, 0, sizeof hashes_);
}

void Writer::finish() {
  if (chunk_ != nullptr) chunk_->seal = spool::Seal::writer_ended;
}

bool Writer::next_chunk() {
  spool::Chunk* const last = std::exchange(chunk_, nullptr);
  const spool::Tick call_start = last != nullptr ? last->call_start.load() : 0;
  const spool::Slot call_name = call_start != 0 ? last->call_name.load() : spool::Slot{0};
  const spool::Slot call_site = call_start != 0 ? last->call_site.load() : spool::no_site;
  if (last != nullptr) last->seal = spool::Seal::full;
  cursor_ = limit_ = nullptr;
  last_edge_ = 0;
  if (records_until_retry_ > 0) {
    --records_until_retry_;
  } else if (chunk_ = take_chunk(id_, thread_); chunk_ != nullptr) {
    cursor_ = chunk_->records;
    limit_ = cursor_ + sizeof chunk_->records;
    chunk_->call_name = call_name;
    chunk_->call_site = call_site;
    chunk_->call_start = call_start;
    return true;
  } else if (id_ != spool::control_writer) {
    // Asking a full spool for every record would slow the program down.
    records_until_retry_ = 255;
  }
  return false;
}

void Writer::write_whole_edge(spool::Head head, spool::Tick tick, std::int64_t payload) {
  const spool::Stamp stamp{head, tick, payload};
  write(stamp, stamp.size());
  last_edge_ = tick;
}

bool Writer::write_text(spool::Slot slot, const HashedText& text) {
  constexpr std::size_t max_piece = 16 * 1024;
  const std::size_t total = std::min(text.text.size(), spool::max_text_bytes);
  const Busy busy;
  hashes_[slot] = 0;
  std::size_t done = 0;
  do {
    const std::size_t bytes = std::min(total - done, max_piece);
    const std::size_t size = sizeof(spool::Text) + (bytes + 7) / 8 * 8;
    std::byte* place = reserve(size);
    if (place == nullptr) return false;
    const spool::Text piece{{.type = spool::Type::text,
                             .flags = done > 0 ? spool::Text::continued : std::uint8_t{0},
                             .name = slot},
                            bytes};
    std::memcpy(place, &piece, sizeof piece);
    std::memcpy(place + sizeof piece, text.text.data() + done, bytes);
    publish(place, size);
    done += bytes;
  } while (done < total);
  hashes_[slot] = text.hash;
  return true;
}

}  // namespace kernscope::trace
