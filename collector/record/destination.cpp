#include "record/destination.hpp"

#include <algorithm>

namespace kernscope::record {
namespace {

// Entered in their order, the rows get their old ids.
void restore(const model::Catalog& old, model::Builder& builder) {
  for (const std::string& text : old.strings) builder.string(text);
  for (const model::Site& site : old.sites) builder.site(site);
  for (const model::Label& label : old.labels) builder.label(label);
  for (const model::Track& track : old.tracks) builder.track(track);
  for (const model::Thread& row : old.threads) builder.name_thread(row.process, row.thread, "");
  for (const model::Context& row : old.contexts) builder.context(row.process, row.context);
  for (const model::Stream& row : old.streams) builder.stream(row.process, row.context, row.stream);
  const model::Catalog& made = builder.catalog();
  if (made.strings != old.strings || made.sites != old.sites || made.labels != old.labels ||
      made.tracks != old.tracks) {
    fail("the file has been changed since it was written");
  }
  builder.catalog() = old;
}

}  // namespace

Destination::Destination(const std::string& path, const Options& options, const Earlier* earlier)
    : file(earlier != nullptr ? store::Writer(path, earlier->catalog, earlier->events)
                              : store::Writer(path)),
      capture(options),
      max_bytes_(options.max_bytes),
      room_(max_bytes_ > 0 ? 0 : INT64_MAX) {
  if (earlier != nullptr) restore(earlier->catalog, builder);
}

bool Destination::clip(model::Event& event) const {
  const auto part = capture.clip({event.start, event.end});
  if (!part) return false;
  event.start = part->start;
  event.end = part->end;
  return true;
}

void Destination::measure_room() {
  // An event takes about 25 bytes, but may bring a new name. The rest is for the final notices.
  constexpr std::int64_t generous_event_bytes = 512, reserved_bytes = 24 * 1024;
  if (full_) return;
  builder.flush();
  const std::int64_t spare = max_bytes_ - reserved_bytes - file.bytes(builder.catalog());
  room_ = std::max<std::int64_t>(0, spare / generous_event_bytes);
  full_ = room_ < 16;
  if (full_) room_ = 0;
}

}  // namespace kernscope::record
