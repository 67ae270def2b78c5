#include "record/memory_decoder.hpp"

namespace kernscope::record {
namespace {

namespace name = model::memory_event;
using spool::CallClass;
using What = spool::Memory::What;

constexpr std::int64_t max_bytes = std::int64_t{1} << 56;

}  // namespace

void MemoryDecoder::add(const Record& record) {
  const spool::Memory& fields = record.fields;
  const auto what = static_cast<What>(fields.head.flags);
  const model::Ns time = destination_.clock.time_of(fields.tick);
  model::Event event{.start = time, .end = time};
  const bool has_device = what != What::mapping && what != What::context_end;
  event.track = track(record.thread, has_device ? devices_.id_of(fields.device) : model::unknown);
  switch (what) {
    case What::tensor:
    case What::tensor_failure: return add_tensor(record, event);
    case What::physical:
      event.value = fields.bytes;
      event.extra = fields.handle;
      return emit(name::physical, event,
                  {.target = fields.device < 0 ? model::Memory::pinned : model::Memory::device},
                  record.site.get());
    case What::mapping:
      event.value = fields.handle;
      event.extra = fields.address;
      return emit(name::mapping, event);
    case What::context_end:
      if (has_allocated_) emit(name::context_end, event, {.context = fields.context});
      return;
  }
}

void MemoryDecoder::add_tensor(const Record& record, model::Event event) {
  const spool::Memory& fields = record.fields;
  const auto is_sane = [](std::int64_t bytes) { return bytes > -max_bytes && bytes < max_bytes; };
  if (!destination_.capture.contains(event.start) || !is_sane(fields.bytes) ||
      !is_sane(fields.allocated)) {
    return;
  }
  const bool failed = static_cast<What>(fields.head.flags) == What::tensor_failure;
  const std::int64_t added = failed ? 0 : fields.bytes;
  event.value = fields.allocated - added;
  event.extra = fields.reserved;
  if (totals_.are_news(event.track, {event.start, added, event.value, event.extra})) {
    // The tensor may wait for its site, and come in a later block.
    model::Event before = event;
    before.end = --before.start;
    emit(name::tensor_totals, before);
  }
  event.value = fields.bytes;
  event.extra = fields.address;
  emit(failed ? name::tensor_failure : name::tensor, event, {}, record.site.get());
}

void MemoryDecoder::add_call(model::Event call, model::Label label, CallClass call_class,
                             std::int64_t thread, SiteEntry* site, bool is_kept) {
  latest_call_ = std::max(latest_call_, call.end);
  has_allocated_ |= call_class == CallClass::allocate;
  if (is_kept || (call_class != CallClass::allocate && call_class != CallClass::release)) return;
  call.start = call.end = call_class == CallClass::allocate ? call.end : call.start;
  call.track = track(thread, model::unknown);
  label.kind = model::Kind::memory;
  destination_.sites.add(call, label, site);
}

void MemoryDecoder::end_process(model::Ns time) {
  if (!has_allocated_) return;
  // Noticing the end takes a moment, which is no part of the run.
  time = std::max(latest_call_, std::min(time, destination_.builder.catalog().run.end));
  emit(name::process_end,
       {.start = time, .end = time, .track = track(model::unknown, model::unknown)});
}

void MemoryDecoder::emit(std::string_view name, const model::Event& event, model::Label label,
                         SiteEntry* site) {
  label.kind = model::Kind::memory;
  label.name = destination_.builder.string(name);
  destination_.sites.add(event, label, site);
}

model::TrackId MemoryDecoder::track(std::int64_t thread, model::DeviceId device) {
  return destination_.builder.track({model::Lane::memory, process_, thread, device});
}

}  // namespace kernscope::record
