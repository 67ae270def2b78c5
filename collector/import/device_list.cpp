#include "import/device_list.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

constexpr std::size_t max_devices = 4096;

}  // namespace

void DeviceList::describe(std::int64_t id, model::Device device) {
  device.name = valid_utf8(device.name);
  device.uuid = valid_utf8(device.uuid);
  if (const auto used = used_.find(id); used != used_.end()) {
    model::Device& known = builder_.catalog().devices[used->second];
    device.number = known.number;
    known = device;
  }
  described_[id] = std::move(device);
}

model::DeviceId DeviceList::use(std::int64_t id, std::int64_t ordinal) {
  if (const auto used = used_.find(id); used != used_.end()) return used->second;
  if (used_.size() == max_devices) fail("it uses more than {} devices", max_devices);
  model::Device& device = described_[id];
  device.number = static_cast<std::int32_t>(ordinal);
  return used_[id] = builder_.add_device(device);
}

}  // namespace kernscope::import
