#pragma once

#include <span>
#include <string>
#include <vector>

#include "record/mapping.hpp"
#include "spool/layout.hpp"

namespace kernscope::record {

class Archive;

/// Whole records that one writer has published and the collector has not read yet.
struct Piece {
  std::uint32_t writer = 0;
  std::int32_t thread = 0;
  std::span<const std::byte> records;
  bool writer_ended = false;
};

/// The CUDA call that a writer's thread is in. Its texts are in that writer's slots.
struct ShownCall {
  std::uint32_t writer = 0;
  std::uint16_t name = 0, site = 0;
  spool::Tick start = 0;
};

/// The reading end of one process's file.
class ProcessSpool {
 public:
  explicit ProcessSpool(const std::string& path);

  spool::ProcessHeader& header() const { return *header_; }

  /// False once the process has exited or replaced its program.
  bool process_is_alive() const;

  /// What threads have written since the last call, each one's in order, up to a limit that keeps a
  /// round of the collector short. The bytes stay valid until `recycle`.
  std::vector<Piece> take_thread_pieces();
  std::vector<Piece> take_control_pieces();

  /// Whether that limit held anything back.
  bool has_backlog() const { return has_backlog_; }

  /// Those of the threads whose records have all been taken.
  const std::vector<ShownCall>& shown_calls() const { return shown_calls_; }

  /// The chunks that are full and read. They are kept until their records are safe in the file.
  std::size_t spent_chunks() const;

  /// Gives those back to the process.
  void recycle();

  std::int64_t dropped() const;

  /// The records that were published and are not safe in the file.
  std::int64_t unsaved_records();

  void keep(Archive& archive);

 private:
  struct OpenChunk {
    std::uint32_t index = 0;
    std::uint64_t sequence = 0;
    std::uint32_t read = 0;
    bool done = false;
  };

  spool::Chunk& chunk_at(std::uint32_t index) const;
  void map_new_segments();
  void find_new_chunks();
  void find_kept_chunks();
  std::vector<Piece> take(bool control, std::size_t max_bytes);

  Descriptor file_;
  Mapping<spool::ProcessHeader> header_;
  std::vector<Mapping<spool::Chunk>> segments_;
  std::vector<OpenChunk> open_chunks_;  // In the order in which they were taken.
  std::vector<bool> is_open_;
  std::vector<ShownCall> shown_calls_;
  std::uint64_t last_sequence_ = 0;
  bool has_backlog_ = false;
};

}  // namespace kernscope::record
