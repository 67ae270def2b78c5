#include "record/destination.hpp"

#include <algorithm>

namespace kernscope::record {

Destination::Destination(const std::string& path, const Options& options)
    : file(path),
      capture(options),
      max_bytes_(options.max_bytes),
      room_(max_bytes_ > 0 ? 0 : INT64_MAX) {}

void Destination::add_clipped(model::Event event) {
  if (const auto part = capture.clip({event.start, std::max(event.start, event.end)})) {
    event.start = part->start;
    event.end = part->end;
    add(event);
  }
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
