#include "record/range_decoder.hpp"

namespace kernscope::record {

using spool::Stamp;
using spool::Type;

__attribute__((flatten)) void RangeDecoder::decode(const RawRecord& record, Slots& slots,
                                                   Thread& thread) {
  const spool::Head& head = record.head;
  if (spool::is_brief(head.type)) {
    const spool::Tick tick = thread.last_edge + spool::ticks_of_brief(head);
    if (head.type == Type::brief_pop) return pop(head, tick, thread);
    return push(
        {{.type = Type::push, .name = head.name, .domain = head.domain, .depth = head.depth}, tick},
        slots, thread);
  }
  const auto [stamp, id] = record.as<spool::RangeEdge>();
  switch (head.type) {
    case Type::push: return push(stamp, slots, thread);
    case Type::pop: return pop(head, stamp.tick, thread);
    case Type::mark: return destination_.add_clipped(begin(stamp, slots, thread));
    case Type::range_start: return meet(id, begin(stamp, slots, thread), true);
    case Type::range_end: return meet(id, {.end = destination_.clock.time_of(stamp.tick)}, false);
    default: return;
  }
}

model::Event RangeDecoder::begin(const Stamp& stamp, Slots& slots, Thread& thread) {
  model::Builder& builder = destination_.builder;
  const spool::Head& head = stamp.head;
  model::Label label{.kind = head.type == Type::mark ? model::Kind::mark : model::Kind::range};
  if (head.type == Type::range_start) label.flags |= model::flag::start_end;
  if (head.flags == Stamp::integer_payload) label.flags |= model::flag::integer_payload;
  if (head.flags == Stamp::real_payload) label.flags |= model::flag::real_payload;
  if (head.domain != 0) {
    Slot& domain = slots[spool::name_slots + head.domain];
    if (!domain.string) domain.string = builder.string(domain.text);
    label.domain = *domain.string;
  }

  Slot& name = slots[head.name];
  const auto& last = name.range_label;
  if (!last || last->kind != label.kind || last->flags != label.flags ||
      last->domain != label.domain) {
    name.range_label = label;
    builder.name_range(name.named, label, name.text);
  }
  if (!thread.track) thread.track = builder.track({model::Lane::ranges, process_, thread.id});

  model::Event event = name.named;
  event.start = event.end = destination_.clock.time_of(stamp.tick);
  event.value = stamp.payload;
  event.track = *thread.track;
  return event;
}

void RangeDecoder::push(const Stamp& stamp, Slots& slots, Thread& thread) {
  thread.last_edge = stamp.tick;
  thread.pushed.push_back({begin(stamp, slots, thread), stamp.head.domain, stamp.head.depth});
}

void RangeDecoder::pop(const spool::Head& head, spool::Tick tick, Thread& thread) {
  thread.last_edge = tick;
  const model::Ns time = destination_.clock.time_of(tick);
  for (auto open = thread.pushed.end(); open != thread.pushed.begin();) {
    if ((--open)->domain != head.domain) continue;
    // Depths differ only if records were dropped, or the push was made before a fork.
    const auto deeper = static_cast<std::int8_t>(open->depth - head.depth);
    if (deeper < 0) return;
    model::Event event = open->event;
    open = thread.pushed.erase(open);
    if (deeper == 0) {
      event.end = time;
      return destination_.add_clipped(event);
    }
    add_unfinished(event, time);
  }
}

void RangeDecoder::meet(std::uint64_t id, const model::Event& edge, bool is_start) {
  auto partner = (is_start ? ends_ : starts_).extract(id);
  if (partner.empty()) {
    (is_start ? starts_ : ends_)[id] = edge;
    return;
  }
  model::Event range = is_start ? edge : partner.mapped();
  range.end = (is_start ? partner.mapped() : edge).end;
  destination_.add_clipped(range);
}

void RangeDecoder::add_unfinished(model::Event event, model::Ns time) {
  model::Label label = destination_.builder.catalog().label(event);
  label.flags |= model::flag::unfinished;
  event.label = destination_.builder.label(label);
  event.end = time;
  destination_.add_clipped(event);
}

void RangeDecoder::end_thread(Thread& thread, model::Ns time) {
  for (const OpenRange& open : thread.pushed) add_unfinished(open.event, time);
  thread.pushed.clear();
}

std::vector<model::Event> RangeDecoder::started() const {
  std::vector<model::Event> ranges;
  ranges.reserve(starts_.size());
  for (const auto& [id, event] : starts_) ranges.push_back(event);
  return ranges;
}

void RangeDecoder::end_process(model::Ns time) {
  for (const auto& [id, event] : starts_) add_unfinished(event, time);
  starts_.clear();
}

}  // namespace kernscope::record
