#include "analysis/memory/ledger.hpp"

#include <utility>

#include "analysis/timing.hpp"

namespace kernscope::analysis {
namespace {

// No machine holds a petabyte, and sums of less do not overflow. A program may ask for any size.
bool has_absurd_size(const model::Event& event, MemoryRole::Does does) {
  using enum MemoryRole::Does;
  const auto is_absurd = [](std::int64_t bytes) { return bytes >> 50 > 0 || bytes >> 50 < -1; };
  if (does == tensor_totals) return is_absurd(event.value) || is_absurd(event.extra);
  return is_absurd(event.value) && (does == allocate || does == create_handle || does == map ||
                                    does == allocation || does == tensor || does == physical);
}

}  // namespace

MemoryLedger::MemoryLedger(const model::Recording& recording, MemoryListener& listener)
    : catalog_(recording.catalog()),
      listener_(listener),
      roles_(memory_roles(catalog_)),
      processes_(catalog_.processes.size()),
      events_(recording,
              [](const model::Track& track) { return track.lane == model::Lane::memory; }),
      next_event_(events_.next()) {
  for (const model::Context& context : catalog_.contexts) {
    devices_[{context.process, context.context}] = context.device;
  }
  for (const model::Track& track : catalog_.tracks) {
    model::DeviceId& device = processes_[track.process].device;
    if (device == model::unknown) device = track.device;
  }
  // Recordings that mark the ends of processes also keep what was allocated while capture was off.
  const bool sees_between_windows =
      std::ranges::count(roles_, Does::process_end, &MemoryRole::does) > 0;
  lacks_calls_ = (!catalog_.windows.empty() && !sees_between_windows) ||
                 std::ranges::count(catalog_.processes, "records", &model::Process::api_mode) > 0;
  if (!sees_between_windows && processes_.size() > 1) schedule_process_ends(recording);
  find_next_due();
}

// Failing better knowledge, a process ends with its last event. That gets a label of its own here.
void MemoryLedger::schedule_process_ends(const model::Recording& recording) {
  std::map<model::ProcessId, model::Event> ends;
  for (const model::Block& block : recording.blocks()) {
    model::Event& end = ends[catalog_.tracks[block.track].process];
    const Ns time = std::max(end.end, block.last_end + 1);
    end = {time, time, 0, 0, 0, static_cast<model::LabelId>(roles_.size()), block.track};
  }
  roles_.push_back({Does::process_end});
  for (const auto& [process, end] : ends) running_calls_.push(end);
}

bool MemoryLedger::lacks_some(AccountId account) const {
  const Pool pool = accounts_[account].pool;
  if (pool == Pool::tensors || pool == Pool::reserved) return !has_totals_;
  return lacks_calls_ || unknown_frees_ > 0 || has_unsized_[static_cast<std::size_t>(pool)];
}

void MemoryLedger::take(const model::Event& call) {
  advance(call.start);
  if (!roles_[call.label].acts_on_return()) return apply(call, call.start);
  processes_[catalog_.track(call).process].latest_call = call;
  running_calls_.push(call);
  find_next_due();
}

void MemoryLedger::step() {
  if (next_event_ != nullptr && next_event_->start == next_due_) {
    apply(*next_event_, next_due_);
    next_event_ = events_.next();
  } else {
    apply(running_calls_.top(), next_due_);
    running_calls_.pop();
  }
  find_next_due();
}

void MemoryLedger::find_next_due() {
  next_due_ = std::min(next_event_ != nullptr ? next_event_->start : never,
                       running_calls_.empty() ? never : running_calls_.top().end);
}

void MemoryLedger::apply(const model::Event& event, Ns time) {
  event_ = event;
  time_ = time;
  process_ = &processes_[catalog_.track(event).process];
  const MemoryRole& role = roles_[event.label];
  if (role.does == Does::process_end) event_.label = 0;
  const std::int32_t context = catalog_.label(event_).context;
  switch (has_absurd_size(event, role.does) ? Does::allocate_unsized : role.does) {
    case Does::nothing: return;
    case Does::allocate: return allocate(role);
    case Does::allocate_unsized: has_unsized_[static_cast<std::size_t>(role.pool)] = true; return;
    case Does::fail:
    case Does::tensor_failure: return listener_.refused(event, account_of(role.pool), event.value);
    case Does::create_handle:
      process_->lacks_handles |= event.extra == 0 && event.value > 0;
      return listener_.granted(event, account_of(Pool::device), event.value);
    case Does::map:
      if (process_->lacks_handles) add_physical(process_->mappings, account_of(Pool::device));
      return;
    case Does::release: return release(event.extra);
    case Does::unmap: return unmap();
    case Does::release_handle: return drop(process_->handles, event.extra, event.extra);
    case Does::reset: return end_context(context != model::unknown ? context : process_->context);
    case Does::allocation: return import_allocation(role);
    case Does::tensor: return add_tensor();
    case Does::tensor_totals:
      return set_totals(catalog_.track(event).device, event.value, event.extra);
    case Does::physical: return add_physical(process_->handles, account_of(role.pool));
    case Does::mapping: return add_mapping();
    case Does::context_end: return end_context(context);
    case Does::process_end: return end_process();
  }
}

// A call of an import has neither size nor address.
void MemoryLedger::allocate(const MemoryRole& role) {
  const AccountId account = account_of(role.pool);
  listener_.granted(event_, account, event_.value);
  if (event_.extra == 0 || event_.value <= 0) return;
  // Its free may have been lost.
  if (process_->blocks.contains(event_.extra)) release(event_.extra);
  Block block = open(account, event_.value, event_);
  process_->context = catalog_.label(event_).context;
  if (!role.outlives_context) block.context = process_->context;
  process_->blocks[event_.extra] = block;
}

void MemoryLedger::import_allocation(const MemoryRole& role) {
  if (event_.value < 0 || process_->blocks.contains(event_.extra)) release(event_.extra);
  if (event_.value <= 0) return;
  const model::Event& call = process_->latest_call;
  const bool is_its_call = event_.correlation != 0 && event_.correlation == call.correlation;
  Block block = open(account_of(role.pool), event_.value, is_its_call ? call : event_);
  block.context = process_->context = catalog_.label(event_).context;
  process_->blocks[event_.extra] = block;
}

void MemoryLedger::release(std::int64_t address) {
  if (address == 0) return;
  const auto found = process_->blocks.find(address);
  if (found == process_->blocks.end()) {
    ++unknown_frees_;
    return;
  }
  close(found->second);
  process_->blocks.erase(address);  // By iterator, it would search for the next entry.
}

void MemoryLedger::end_context(std::int32_t context) {
  if (context == model::unknown) return;
  Blocks kept;
  for (const auto& [address, block] : process_->blocks) {
    if (block.context == context) {
      close(block);
    } else {
      kept[address] = block;
    }
  }
  process_->blocks.swap(kept);
}

void MemoryLedger::end_process() {
  for (const auto& [address, block] : std::exchange(process_->blocks, Blocks())) close(block);
  drop(process_->handles, INT64_MIN, INT64_MAX);
  drop(process_->mappings, INT64_MIN, INT64_MAX);
  for (auto& [device, allocator] : process_->allocators) {
    forget_tensors(allocator);
    set_totals(device, 0, 0);
  }
}

AccountId MemoryLedger::account_of(Pool pool, model::DeviceId device) {
  if (pool > Pool::tensors) device = model::unknown;
  for (AccountId id = 0; id < accounts_.size(); ++id) {
    if (accounts_[id].pool == pool && accounts_[id].device == device) return id;
  }
  accounts_.push_back({pool, device});
  return static_cast<AccountId>(accounts_.size() - 1);
}

AccountId MemoryLedger::account_of(Pool pool) {
  const model::Track& track = catalog_.track(event_);
  if (track.device != model::unknown) return account_of(pool, track.device);
  const auto known = devices_.find({track.process, catalog_.label(event_).context});
  return account_of(pool, known != devices_.end() ? known->second : process_->device);
}

MemoryLedger::Block MemoryLedger::open(AccountId account, std::int64_t bytes,
                                       const model::Event& cause) {
  const Block block{account, listener_.holder_for(cause, account), bytes};
  change(account, block.holder, bytes, 1);
  return block;
}

void MemoryLedger::change(AccountId account, HolderId holder, std::int64_t bytes,
                          std::int64_t allocations) {
  if (bytes == 0) return;
  accumulate(accounts_[account].level, bytes);
  listener_.changed({event_, time_, account, holder, bytes, allocations});
}

void for_each_memory_level(const model::Recording& recording,
                           const std::function<void(const Account&, Ns)>& visit) {
  struct Levels final : MemoryListener {
    Levels(const model::Recording& recording,
           const std::function<void(const Account&, Ns)>& visitor)
        : ledger(recording, *this), visit(visitor) {}
    void changed(const MemoryChange& change) override {
      visit(ledger.accounts()[change.account], change.time);
    }

    MemoryLedger ledger;
    const std::function<void(const Account&, Ns)>& visit;
  } levels(recording, visit);
  model::EventStream calls(
      recording, [](const model::Track& track) { return track.lane == model::Lane::calls; });
  while (const model::Event* call = calls.next()) levels.ledger.add_call(*call);
  levels.ledger.finish();
}

}  // namespace kernscope::analysis
