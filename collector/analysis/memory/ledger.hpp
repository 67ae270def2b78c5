#pragma once

#include <tsl/robin_map.h>

#include <queue>

#include "analysis/memory/accounts.hpp"
#include "analysis/memory/roles.hpp"
#include "model/recording.hpp"

namespace kernscope::analysis {

/// Pairs allocations with their frees, and tells a listener of each change, in time order. It holds
/// only what is alive.
class MemoryLedger {
 public:
  MemoryLedger(const model::Recording& recording, MemoryListener& listener);

  /// Takes calls by their start. It reads the memory events itself.
  void add_call(const model::Event& call) {
    if (roles_[call.label].does != Does::nothing) take(call);
  }

  /// Makes all changes up to this time.
  void advance(model::Ns time) {
    while (next_due_ <= time) step();
  }

  void finish() { advance(never - 1); }

  const std::vector<Account>& accounts() const { return accounts_; }

  /// Whether the recording lacks some of this account's allocations, or their sizes.
  bool lacks_some(AccountId account) const;
  std::int64_t unknown_frees() const { return unknown_frees_; }

 private:
  using Does = MemoryRole::Does;
  static constexpr model::Ns never = INT64_MAX;

  struct Block {
    AccountId account = 0;
    HolderId holder = 0;
    std::int64_t bytes = 0;
    std::int32_t context = model::unknown;  // That takes it along when it ends.
  };
  struct AddressHash {
    std::size_t operator()(std::int64_t address) const {
      return __builtin_bswap64(static_cast<std::uint64_t>(address) * 0x9e3779b97f4a7c15);
    }
  };
  using Blocks = tsl::robin_map<std::int64_t, Block, AddressHash>;

  // Virtual memory lives until its handle is released and it is mapped nowhere.
  using Physical = std::shared_ptr<Block>;

  struct Allocator {
    Blocks tensors;
    std::int64_t tracked = 0, untracked = 0, reserved = 0;
  };
  struct Process {
    Blocks blocks;
    std::map<std::int64_t, Physical> handles, mappings;
    std::map<model::DeviceId, Allocator> allocators;
    bool lacks_handles = false;  // As in format 1, where mappings must stand for the memory.
    std::int32_t context = model::unknown;  // Of its latest allocation.
    model::DeviceId device = model::unknown;
    model::Event latest_call;
  };
  struct EndsLater {
    bool operator()(const model::Event& a, const model::Event& b) const { return a.end > b.end; }
  };

  void schedule_process_ends(const model::Recording& recording);
  void take(const model::Event& call);
  void step();
  void find_next_due();
  void apply(const model::Event& event, model::Ns time);

  void allocate(const MemoryRole& role);
  void import_allocation(const MemoryRole& role);
  void release(std::int64_t address);
  void end_context(std::int32_t context);
  void end_process();

  // In virtual_memory.cpp.
  void add_physical(std::map<std::int64_t, Physical>& places, AccountId account);
  void add_mapping();
  void unmap();
  void drop(std::map<std::int64_t, Physical>& places, std::int64_t first, std::int64_t last);

  // In tensors.cpp.
  void add_tensor();
  void set_totals(model::DeviceId device, std::int64_t allocated, std::int64_t reserved);
  void forget_tensors(Allocator& allocator);

  AccountId account_of(Pool pool, model::DeviceId device);
  AccountId account_of(Pool pool);
  Block open(AccountId account, std::int64_t bytes, const model::Event& cause);
  void close(const Block& block) { change(block.account, block.holder, -block.bytes, -1); }
  void change(AccountId account, HolderId holder, std::int64_t bytes, std::int64_t allocations);

  const model::Catalog& catalog_;
  MemoryListener& listener_;
  std::vector<MemoryRole> roles_;
  std::map<std::pair<model::ProcessId, std::int32_t>, model::DeviceId> devices_;  // By context.
  std::vector<Process> processes_;
  std::vector<Account> accounts_;
  std::int64_t unknown_frees_ = 0;
  std::array<bool, std::size(pool_names)> has_unsized_{};
  bool has_totals_ = false, lacks_calls_ = false;

  model::EventStream events_;
  const model::Event* next_event_;
  std::priority_queue<model::Event, std::vector<model::Event>, EndsLater> running_calls_;
  model::Ns next_due_ = never;

  // What is being applied.
  model::Event event_;
  model::Ns time_ = 0;
  Process* process_ = nullptr;
};

/// Calls `visit` with each new level, in time order.
void for_each_memory_level(const model::Recording& recording,
                           const std::function<void(const Account&, model::Ns)>& visit);

}  // namespace kernscope::analysis
