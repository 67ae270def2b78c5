#pragma once

#include <cupti.h>

#include <span>
#include <vector>

#include "model/clock.hpp"

namespace kernscope::sim {

/// One of the client's activity buffers. Records go in with their final times, even future ones.
class Buffer {
 public:
  Buffer() = default;

  /// Asks the client for memory, which it may decline.
  explicit Buffer(CUpti_BuffersCallbackRequestFunc request);

  explicit operator bool() const { return data_ != nullptr; }
  bool has_room(std::size_t size) const;
  bool complete(Nanos time) const { return complete_at_ <= time; }

  /// A buffer that was promised to be zero and is not spoils the record.
  void append(std::span<const std::byte> record, std::size_t size, Nanos complete_at, bool zeroed);

  void remove_gpu_records(std::uint32_t context);

  /// Hands it back out of order. Work that has not ended yet loses its times.
  void deliver(CUpti_BuffersCallbackCompleteFunc completed);

 private:
  using Record = std::span<std::uint8_t>;

  std::vector<Record> records() const;
  void rewrite(const std::vector<Record>& records);

  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0, used_ = 0, count_ = 0, most_records_ = 0;
  Nanos complete_at_ = 0;
};

}  // namespace kernscope::sim
