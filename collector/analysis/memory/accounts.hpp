// How much each pool holds, and for whom.
#pragma once

#include <map>
#include <vector>

#include "analysis/memory/memory_use.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis {

using AccountId = std::uint32_t;

/// The listener's number for an origin. 0 is for what the recording did not see allocated.
using HolderId = std::uint32_t;

/// One pool of one device, for all processes.
struct Account {
  Pool pool = Pool::device;
  model::DeviceId device = model::unknown;
  std::int64_t level = 0;
};

struct MemoryChange {
  const model::Event& cause;
  model::Ns time;
  AccountId account;
  HolderId holder;
  std::int64_t bytes, allocations;  // Negative for a free.
};

class MemoryListener {
 public:
  virtual ~MemoryListener() = default;

  /// The account already has its new level.
  virtual void changed(const MemoryChange& change) = 0;

  /// `cause` is the call that allocates, or else the memory event.
  virtual HolderId holder_for(const model::Event& /*cause*/, AccountId /*account*/) { return 0; }

  /// `bytes` is 0 if unknown.
  virtual void granted(const model::Event& /*cause*/, AccountId /*account*/,
                       std::int64_t /*bytes*/) {}
  virtual void refused(const model::Event& /*cause*/, AccountId /*account*/,
                       std::int64_t /*bytes*/) {}
};

}  // namespace kernscope::analysis
