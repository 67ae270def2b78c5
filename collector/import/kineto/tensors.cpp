#include "import/kineto/tensors.hpp"

#include "import/kineto/numbers.hpp"

namespace kernscope::import::kineto {
namespace {

namespace name = model::memory_event;

constexpr std::int64_t cuda_device_type = 1;  // ROCm's too.

std::optional<std::int64_t> size_in(std::string_view text) {
  const std::optional<std::int64_t> bytes = whole_number(text);
  if (bytes && (*bytes >= model::max_total / 2 || *bytes <= -model::max_total / 2)) {
    fail("it holds a size that is out of range");
  }
  return bytes;
}

}  // namespace

void Tensors::take(const Record& record) {
  const Record::Arguments& given = record.arguments;
  const auto device = whole_number(given.device);
  if (whole_number(given.device_type) != cuda_device_type || !device || *device < 0) return;
  const auto bytes = size_in(given.bytes);
  const auto time = microseconds_as_ns(record.start);
  std::optional<model::Event> event = intake_.timed(model::Kind::memory, time, time);
  if (!event || !bytes) return;
  model::Track track = places_.host_track(record);
  track.lane = model::Lane::memory;
  track.device = places_.device(*device);
  const auto add = [&](std::string_view what, std::int64_t value, std::int64_t extra) {
    event->value = value;
    event->extra = extra;
    intake_.add(*event, {.kind = model::Kind::memory, .name = intake_.builder().string(what)},
                track);
  };

  // Traces from before PyTorch 1.10 have neither totals nor addresses.
  const bool failed = record.name != "[memory]";
  const std::int64_t added = failed ? 0 : *bytes;
  const auto allocated = size_in(given.allocated), reserved = size_in(given.reserved);
  if (allocated && reserved && *allocated >= 0 && *reserved >= 0 &&
      totals_.are_news(intake_.builder().track(track),
                       {model::checked_time(event->start), added, *allocated - added, *reserved})) {
    add(name::tensor_totals, *allocated - added, *reserved);
  }
  add(failed ? name::tensor_failure : name::tensor, *bytes,
      whole_number(given.address).value_or(0));
}

}  // namespace kernscope::import::kineto
