// The ledger's part for PyTorch's allocator. Tensors whose allocation was not seen, or which have
// no address, are one sum.
#include <utility>

#include "analysis/memory/ledger.hpp"

namespace kernscope::analysis {

void MemoryLedger::add_tensor() {
  const AccountId account = account_of(Pool::tensors);
  Allocator& allocator = process_->allocators[catalog_.track(event_).device];
  if (const auto known = allocator.tensors.find(event_.extra); known != allocator.tensors.end()) {
    close(known->second);
    allocator.tracked -= known->second.bytes;
    allocator.tensors.erase(known);
    if (event_.value < 0) return;
  }
  if (event_.value > 0 && event_.extra != 0) {
    allocator.tensors[event_.extra] = open(account, event_.value, event_);
    allocator.tracked += event_.value;
    return;
  }
  const std::int64_t bytes = std::max(event_.value, -allocator.tracked - allocator.untracked);
  change(account, 0, bytes, bytes > 0 ? 1 : 0);
  allocator.untracked += bytes;
}

void MemoryLedger::set_totals(model::DeviceId device, std::int64_t allocated,
                              std::int64_t reserved) {
  if (allocated < 0 || reserved < 0) return;
  has_totals_ |= reserved > 0;
  Allocator& allocator = process_->allocators[device];
  // Some were freed while capture was off, and nothing says which.
  if (allocated < allocator.tracked && !catalog_.windows.empty()) forget_tensors(allocator);
  change(account_of(Pool::reserved, device), 0,
         reserved - std::exchange(allocator.reserved, reserved), 0);
  const std::int64_t untracked = allocated - allocator.tracked;
  change(account_of(Pool::tensors, device), 0,
         untracked - std::exchange(allocator.untracked, untracked), 0);
}

void MemoryLedger::forget_tensors(Allocator& allocator) {
  for (const auto& [address, block] : std::exchange(allocator.tensors, Blocks())) close(block);
  allocator.tracked = 0;
}

}  // namespace kernscope::analysis
