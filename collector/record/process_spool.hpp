#pragma once

#include <span>
#include <string>
#include <vector>

#include "record/mapping.hpp"
#include "spool/layout.hpp"

namespace kernscope::record {

/// Whole records that one writer has published and the collector has not read yet.
struct Piece {
  std::uint32_t writer = 0;
  std::int32_t thread = 0;
  std::span<const std::byte> records;
  bool writer_ended = false;
};

/// The reading end of one process's file.
class ProcessSpool {
 public:
  explicit ProcessSpool(std::string path);

  spool::ProcessHeader& header() const { return *header_; }

  /// False once the process has exited or replaced its program.
  bool process_is_alive() const;

  /// What threads have written since the last call, each one's in order, up to a limit that keeps a
  /// round of the collector short. The bytes stay valid until `recycle`.
  std::vector<Piece> take_thread_pieces();
  std::vector<Piece> take_control_pieces();

  /// Whether that limit held anything back.
  bool has_backlog() const { return has_backlog_; }

  /// Gives the chunks that are full and read back to the process.
  void recycle();

  void remove_file() const;

 private:
  struct OpenChunk {
    std::uint32_t index = 0;
    spool::Chunk* chunk = nullptr;
    std::uint32_t read = 0;
    bool done = false;
  };

  void find_new_chunks();
  std::vector<Piece> take(bool control, std::size_t max_bytes);

  std::string path_;
  Descriptor file_;
  Mapping<spool::ProcessHeader> header_;
  std::vector<Mapping<spool::Chunk>> segments_;
  std::vector<OpenChunk> open_chunks_;  // In the order in which they were taken.
  std::vector<bool> is_open_;
  std::uint64_t last_sequence_ = 0;
  bool has_backlog_ = false;
};

}  // namespace kernscope::record
