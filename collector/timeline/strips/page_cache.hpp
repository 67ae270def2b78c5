#pragma once

#include <tsl/robin_map.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "model/zoom.hpp"

namespace kernscope::timeline {

using Page = std::shared_ptr<const model::Glance[]>;

/// Holds what was last read from disk. A page that goes unused for a whole generation is dropped.
class PageCache {
 public:
  /// The first of 2^36 keys that are the caller's own.
  std::uint64_t reserve_keys() { return next_owner_++ << 36; }

  /// Null if it is not held.
  Page find(std::uint64_t key);
  Page keep(std::uint64_t key, const std::vector<model::Glance>& glances);

 private:
  struct Held {
    Page page;
    std::size_t bytes = 0;
  };
  struct Mix {
    std::size_t operator()(std::uint64_t key) const {
      return __builtin_bswap64(key * 0x9e3779b97f4a7c15);
    }
  };

  Page add_to_young(std::uint64_t key, const Held& held);

  std::atomic<std::uint64_t> next_owner_ = 0;
  std::mutex mutex_;
  tsl::robin_map<std::uint64_t, Held, Mix> young_, old_;
  std::size_t young_bytes_ = 0;
};

}  // namespace kernscope::timeline
