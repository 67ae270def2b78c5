#include "record/cuda_decoder.hpp"

#include "model/names.hpp"
#include "spool/site_text.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

using model::Kind;
using model::Lane;
using spool::CallClass;
using spool::Type;

constexpr model::Ns second = 1'000'000'000;

// GPU times are mapped onto the host's clock, though not this badly.
constexpr model::Ns clock_tolerance = 60 * second;

// More than any machine has is a scribble, and would make the file's totals overflow.
std::int64_t amount_of(std::uint64_t bytes) {
  return bytes < std::uint64_t{1} << 48 ? static_cast<std::int64_t>(bytes) : 0;
}

Ledger::Expect expectation(const spool::Call& call, CallClass call_class) {
  if (call.result != 0 || (call.head.flags & spool::Call::captured) != 0 ||
      !spool::starts_gpu_work(call_class)) {
    return Ledger::Expect::nothing;
  }
  return call_class == CallClass::launch ? Ledger::Expect::surely : Ledger::Expect::perhaps;
}

}  // namespace

void CudaDecoder::decode(const RawRecord& record, Slots& slots, std::int32_t thread) {
  model::Builder& builder = destination_.builder;
  Slot& slot = slots[record.head.name];
  switch (record.head.type) {
    case Type::call: {
      if (!slot.string) slot.string = builder.string(slot.text);
      if (!slot.call_class) slot.call_class = spool::classify_call(slot.text);
      NamedCall call{record.as<spool::Call>(), *slot.string, *slot.call_class, thread};
      if (call.record.site >= spool::first_site_slot && call.record.site < spool::slot_count) {
        call.site = destination_.sites.entry_for(slots[call.record.site]);
      }
      if (call.record.kernel > 0 && call.record.kernel <= spool::name_slots) {
        call.kernel = kernel_name(slots[call.record.kernel - 1]);
      }
      if ((record.head.flags & spool::Call::from_record) == 0) return add(call);
      call.thread = std::exchange(call.record.extra, 0);
      deferred_.emplace_back(call);
      return;
    }
    case Type::kernel: {
      const NamedKernel kernel{record.as<spool::Kernel>(), kernel_name(slot)};
      const spool::Operation& operation = kernel.record.operation;
      // Nearly all have nothing to wait for.
      if (devices.knows(operation.device) &&
          ledger_.has_call(ledger_.widen(operation.correlation))) {
        return add(kernel);
      }
      deferred_.emplace_back(kernel);
      return;
    }
    case Type::transfer: deferred_.emplace_back(record.as<spool::Transfer>()); return;
    case Type::paging: deferred_.emplace_back(record.as<spool::Paging>()); return;
    case Type::memory:
      deferred_.emplace_back(MemoryDecoder::Record{record.as<spool::Memory>(), thread,
                                                   record.head.name >= spool::first_site_slot
                                                       ? destination_.sites.entry_for(slot)
                                                       : nullptr});
      return;
    case Type::clock_read: return add_clock_read(record.as<spool::ClockRead>(), slot, thread);
    case Type::overhead: return add_overhead(record.as<spool::Overhead>(), slot.text);
    default: return;
  }
}

model::StringId CudaDecoder::kernel_name(Slot& slot) {
  if (!slot.kernel_name) {
    const auto [entry, is_new] = kernel_names_.try_emplace(slot.text);
    if (is_new) entry->second = destination_.builder.string(demangled(slot.text));
    slot.kernel_name = entry->second;
  }
  return *slot.kernel_name;
}

void CudaDecoder::settle(bool process_ended) {
  if (deferred_.empty()) return;
  // The buffer that describes the devices may be another thread's, and so come with the next flush.
  if (!awaiting_devices_since_) awaiting_devices_since_ = destination_.now;
  if (devices.empty() && !process_ended && destination_.now < *awaiting_devices_since_ + second) {
    return;
  }
  // Of several accounts of one call the first wins: a callback, the runtime's record, the driver's.
  for (const int driver_flag : {0, int{spool::Call::driver}}) {
    for (const Deferred& deferred : deferred_) {
      const auto* call = std::get_if<NamedCall>(&deferred);
      if (call != nullptr && (call->record.head.flags & spool::Call::driver) == driver_flag) {
        add(*call);
      }
    }
  }
  for (const Deferred& deferred : deferred_) {
    if (std::holds_alternative<NamedCall>(deferred)) continue;
    std::visit([this](const auto& record) { add(record); }, deferred);
  }
  deferred_.clear();
}

bool CudaDecoder::pairing_has_failed() {
  const model::Ns now = destination_.now;
  if (counts().gpu_records == 0) {
    return idle_since_ && now > *idle_since_ + 2 * second;
  }
  // A GPU record can outrun its call by a moment, so an orphan gets time to find its partner.
  if (suspect_ && ledger_.has_call(suspect_->first)) suspect_.reset();
  if (const auto orphan = ledger_.latest_orphan(); !suspect_ && orphan) suspect_ = {*orphan, now};
  return suspect_ && now > suspect_->second + 3 * second / 4;
}

std::optional<model::Event> CudaDecoder::timed_by_cupti(std::uint64_t start, std::uint64_t end,
                                                        bool kept) {
  if (start == 0 || end < start) {
    faults_.untimed += kept ? 1 : 0;
    return std::nullopt;
  }
  const model::Ns time = cupti_clock.time_of(start);
  const model::Ns latest = destination_.now + clock_tolerance;
  if (time < -clock_tolerance || time > latest ||
      end - start > static_cast<std::uint64_t>(latest - time)) {
    faults_.misplaced += kept ? 1 : 0;
    return std::nullopt;
  }
  // One offset for both ends keeps the duration exactly as the GPU measured it.
  return model::Event{.start = time, .end = time + static_cast<model::Ns>(end - start)};
}

void CudaDecoder::add(const NamedCall& call) {
  const spool::Call& record = call.record;
  const bool from_record = (record.head.flags & spool::Call::from_record) != 0;
  model::Event event;
  if (!from_record) {
    event.start = destination_.clock.time_of(record.start);
    event.end = std::max(event.start, destination_.clock.time_of(record.end));
  } else if (const auto timed = timed_by_cupti(record.start, record.end, false)) {
    event = *timed;
  } else {
    return;  // It was still running at the final flush.
  }
  event.correlation = ledger_.widen(record.correlation);
  const bool kept = destination_.capture.contains(event.start);
  if (!ledger_.add_call(event.correlation, from_record, expectation(record, call.call_class),
                        kept)) {
    return;
  }
  if ((record.head.flags & spool::Call::own) != 0) {
    if (kept) add_phase_sync(event, call.thread);
    return;
  }
  const bool captured = (record.head.flags & spool::Call::captured) != 0;
  const model::Label label{.kind = Kind::call,
                           .name = call.name,
                           .flags = captured ? model::flag::captured : 0,
                           .result = record.result,
                           .context = record.context,
                           .stream = record.stream};
  event.value = record.value;
  event.extra = record.extra;
  memory.add_call(event, label, call.call_class, call.thread, call.site.get(), kept);
  if (!kept) return;
  follow_flights(call, event);
  // While any kernel runs, it may be holding back the records of all before it.
  if (spool::starts_gpu_work(call.call_class)) idle_since_.reset();
  if (!idle_since_ && counts().launches > 0 && call.call_class == CallClass::wait_device) {
    idle_since_ = event.end;
  }
  event.track = destination_.builder.track({Lane::calls, process_, call.thread});
  destination_.sites.add(event, label, call.site.get());
}

void CudaDecoder::follow_flights(const NamedCall& call, const model::Event& event) {
  const spool::Call& record = call.record;
  const Queue queue{record.context, record.stream};
  if (expectation(record, call.call_class) != Ledger::Expect::nothing) {
    flights_.add({event.correlation, event.start, queue, call.kernel != 0 ? call.kernel : call.name,
                  call.site},
                 ledger_);
  } else if (record.result == 0 && call.call_class == CallClass::wait_device) {
    flights_.add_wait({record.context}, event.start);
  } else if (record.result == 0 && record.stream >= 0 &&
             (call.call_class == CallClass::wait_stream ||
              call.call_class == CallClass::query_stream)) {
    flights_.add_wait(queue, event.start);
  }
}

void CudaDecoder::add_phase_sync(model::Event event, std::int64_t thread) {
  model::Builder& builder = destination_.builder;
  event.correlation = 0;
  event.label =
      builder.label({.kind = Kind::overhead, .name = builder.string("profiler phase sync")});
  event.track = builder.track({Lane::overhead, process_, thread});
  destination_.add(event);
}

void CudaDecoder::add_clock_read(const spool::ClockRead& read, Slot& site, std::int32_t thread) {
  const model::Ns time = destination_.clock.time_of(read.tick);
  if (read.head.flags >= std::size(spool::clock_names) || !destination_.capture.contains(time)) {
    return;
  }
  model::Builder& builder = destination_.builder;
  if (!site.string) site.string = builder.string(spool::clock_names[read.head.flags]);
  destination_.sites.add(
      {.start = time, .end = time, .track = builder.track({Lane::clocks, process_, thread})},
      {.kind = Kind::clock_read, .name = *site.string}, destination_.sites.entry_for(site).get());
}

void CudaDecoder::add(const NamedKernel& named) {
  const spool::Kernel& kernel = named.record;
  add_operation(kernel.operation, ledger_.widen(kernel.operation.correlation),
                {.kind = Kind::kernel,
                 .name = named.name,
                 .grid_y = kernel.grid[1],
                 .grid_z = kernel.grid[2],
                 .block_x = kernel.block[0],
                 .block_y = kernel.block[1],
                 .block_z = kernel.block[2],
                 .registers = kernel.registers,
                 .static_shared = kernel.static_shared,
                 .dynamic_shared = kernel.dynamic_shared},
                kernel.grid[0]);
}

void CudaDecoder::add(const spool::Transfer& transfer) {
  // A copy bears the ids of both its driver call and its runtime call.
  std::int64_t correlation = ledger_.widen(transfer.operation.correlation);
  if (const std::int64_t other = ledger_.widen(transfer.runtime_correlation);
      other != 0 && other != correlation && !ledger_.has_call(correlation)) {
    correlation = other;
  }
  const bool is_memset = transfer.operation.head.flags == spool::Transfer::memset;
  add_operation(transfer.operation, correlation,
                {.kind = is_memset ? Kind::memset : Kind::copy,
                 .direction = model::direction_from_cupti(transfer.copy_kind),
                 .source = model::memory_from_cupti(transfer.source_kind),
                 .target = model::memory_from_cupti(transfer.target_kind),
                 .source_device = devices.id_of(transfer.source_device),
                 .target_device = devices.id_of(transfer.target_device)},
                amount_of(transfer.bytes));
}

void CudaDecoder::add_operation(const spool::Operation& operation, std::int64_t correlation,
                                const model::Label& label, std::int64_t value) {
  const bool kept = ledger_.add_gpu_record(
      correlation, destination_.capture.contains(cupti_clock.time_of(operation.start)));
  auto event = timed_by_cupti(operation.start, operation.end, kept);
  if (operation.end == 0) flights_.add_untimed(correlation);
  if (!event || !kept) return;
  event->correlation = correlation;
  event->value = value;
  event->extra = static_cast<std::int64_t>(operation.graph_node);
  event->label = destination_.builder.label(label);
  event->track = destination_.builder.track({Lane::stream, process_, model::unknown,
                                             devices.id_of(std::max(0, operation.device)),
                                             operation.context, operation.stream});
  destination_.add(*event);
}

void CudaDecoder::add(const spool::Paging& paging) {
  using What = spool::Paging::What;
  auto event = timed_by_cupti(paging.start, paging.end, false);
  if (!event || !destination_.capture.contains(event->start)) return;
  model::Builder& builder = destination_.builder;
  model::Label label{.kind = Kind::paging};
  if (paging.what == What::gpu_faults || paging.what == What::cpu_fault) {
    label.name =
        builder.string(paging.what == What::gpu_faults ? "GPU page faults" : "CPU page fault");
  } else {
    label.kind = Kind::copy;
    label.direction = paging.what == What::to_device ? model::Direction::migration_to_device
                      : paging.what == What::to_host ? model::Direction::migration_to_host
                                                     : model::Direction::migration_between_devices;
  }
  model::Track track{.lane = lane_of(label.kind), .process = process_};
  // The id of a processor that is no GPU may be anything.
  track.device = devices.knows(paging.device) ? devices.id_of(paging.device) : model::unknown;
  if (label.kind == Kind::copy) {
    track.context = track.stream = 0;  // Migrations run on no stream of the program's.
    if (track.device == model::unknown) track.device = devices.id_of(0);
  }
  event->value = amount_of(paging.amount);
  event->label = builder.label(label);
  event->track = builder.track(track);
  destination_.add(*event);
}

void CudaDecoder::add_overhead(const spool::Overhead& overhead, const std::string& own_name) {
  const bool own = overhead.head.flags == spool::Overhead::own;
  auto event = own ? model::Event{.start = destination_.clock.time_of(overhead.start),
                                  .end = destination_.clock.time_of(overhead.end)}
                   : timed_by_cupti(overhead.start, overhead.end, false);
  if (!event) return;
  model::Builder& builder = destination_.builder;
  event->correlation = ledger_.widen(overhead.correlation);
  event->label = builder.label(
      {.kind = Kind::overhead,
       .name = builder.string(own ? own_name : model::overhead_name_from_cupti(overhead.kind))});
  event->track = builder.track({Lane::overhead, process_, overhead.thread});
  destination_.add_clipped(*event);
}

}  // namespace kernscope::record
