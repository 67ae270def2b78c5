#include "record/device_map.hpp"

#include "model/names.hpp"
#include "support/text.hpp"

namespace kernscope::record {

void DeviceMap::add(const spool::Device& device, const std::string& name) {
  model::Device described{device.ordinal,
                          name,
                          model::uuid_text({device.uuid, sizeof device.uuid}),
                          device.multiprocessors,
                          device.compute_major,
                          device.compute_minor,
                          device.memory_bytes,
                          device.memory_bandwidth,
                          device.max_threads,
                          device.max_blocks,
                          device.registers,
                          device.shared_bytes};
  if (!knows(device.ordinal)) return set_device(device.ordinal, std::move(described));
  if (device.ordinal < 0) return;
  // Its work came first, and was given a nameless device.
  model::Device& known = builder_.catalog().devices[devices_.at(device.ordinal)];
  described.number = known.number;
  described.name = valid_utf8(name);
  if (known.name.empty()) known = std::move(described);
}

void DeviceMap::add(const spool::Context& context) {
  builder_.context(process_, context.context).default_stream = context.default_stream;
  if (knows(context.device)) {
    builder_.context(process_, context.context).device = id_of(context.device);
  } else {
    contexts_awaiting_device_.emplace(context.device, context.context);
  }
}

void DeviceMap::add(const spool::Stream& stream) {
  model::Stream& entry = builder_.stream(process_, stream.context, stream.stream);
  // The model numbers the kinds as CUPTI does.
  entry.kind =
      static_cast<model::StreamKind>(stream.kind >= 1 && stream.kind <= 3 ? stream.kind : 0);
  entry.priority = stream.priority;
}

void DeviceMap::name(const spool::Stream& stream, const std::string& name) {
  builder_.stream(process_, stream.context, stream.stream).name = valid_utf8(name);
}

model::DeviceId DeviceMap::id_of(std::int32_t ordinal) {
  if (ordinal < 0) return model::unknown;
  if (!knows(ordinal)) set_device(ordinal, {.number = ordinal});
  return devices_.at(ordinal);
}

void DeviceMap::set_device(std::int32_t ordinal, model::Device device) {
  const model::DeviceId id = devices_[ordinal] = builder_.add_device(std::move(device));
  while (auto awaiting = contexts_awaiting_device_.extract(ordinal)) {
    builder_.context(process_, awaiting.mapped()).device = id;
  }
}

}  // namespace kernscope::record
