#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "model/zoom.hpp"

namespace kernscope::timeline {

using Page = std::shared_ptr<const std::vector<model::Glance>>;

/// Holds what was last read from disk. A page that goes unused for a whole generation is dropped.
class PageCache {
 public:
  /// The first of 2^36 keys that are the caller's own.
  std::uint64_t reserve_keys() { return next_owner_++ << 36; }

  /// Null if it is not held.
  Page find(std::uint64_t key);
  Page keep(std::uint64_t key, std::vector<model::Glance> glances);

 private:
  void add_to_young(std::uint64_t key, const Page& page);

  std::atomic<std::uint64_t> next_owner_ = 0;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Page> young_, old_;
  std::size_t young_bytes_ = 0;
};

}  // namespace kernscope::timeline
