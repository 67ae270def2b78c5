#include "analysis/kernels/overlaps.hpp"

#include "analysis/replay/call_classes.hpp"

namespace kernscope::analysis {
namespace {

// No GPU runs more kernels at once.
constexpr std::size_t max_suspects = 128;

}  // namespace

Overlaps::Overlaps(const model::Recording& recording, Sink sink)
    : catalog_(recording.catalog()),
      sink_(std::move(sink)),
      devices_(catalog_.devices.size()),
      paging_(recording,
              [](const model::Track& track) {
                return track.lane == model::Lane::paging && track.device != model::unknown;
              }),
      next_paging_(paging_.next()) {}

void Overlaps::Suspect::share(Ns start, Ns end) {
  start = std::max(start, shared_until);
  end = std::min(end, kernel.end);
  if (end <= start) return;
  shared += end - start;
  shared_until = end;
}

void Overlaps::add(const model::Event& operation, bool is_slow) {
  read_paging_until(operation.start);
  const model::Label& label = catalog_.label(operation);
  if (is_migration(label)) return add_migration(operation);
  if (label.kind != model::Kind::kernel && label.direction != model::Direction::device_to_device &&
      label.kind != model::Kind::memset) {
    return;  // A copy over the bus takes little from a kernel.
  }
  Device& device = devices_[catalog_.track(operation).device];
  if (!device.suspects.empty()) conclude(device, operation.start);
  for (Suspect& suspect : device.suspects) {
    if (suspect.kernel.track != operation.track) suspect.share(operation.start, operation.end);
  }
  const bool follows = operation.track == device.last_stream;
  if (is_slow) {
    Suspect suspect{operation, device.migrating_until > operation.start};
    suspect.share(operation.start, follows ? device.others_until : device.busy_until);
    device.suspects.push_back(suspect);
    if (device.suspects.size() > max_suspects) conclude(device, INT64_MAX);
  }
  if (!follows) {
    device.others_until = std::max(device.others_until, std::min(device.busy_until, operation.end));
    if (operation.end > device.busy_until) device.last_stream = operation.track;
  }
  device.busy_until = std::max(device.busy_until, operation.end);
}

void Overlaps::finish() {
  read_paging_until(INT64_MAX);
  for (Device& device : devices_) conclude(device, INT64_MAX);
}

void Overlaps::read_paging_until(Ns time) {
  for (; next_paging_ != nullptr && next_paging_->start <= time; next_paging_ = paging_.next()) {
    add_migration(*next_paging_);
  }
}

void Overlaps::add_migration(const model::Event& migration) {
  Device& device = devices_[catalog_.track(migration).device];
  device.migrating_until = std::max(device.migrating_until, migration.end);
  for (Suspect& suspect : device.suspects) {
    suspect.met_migration |= migration.start < suspect.kernel.end;
  }
}

void Overlaps::conclude(Device& device, Ns time) {
  std::erase_if(device.suspects, [&](const Suspect& suspect) {
    if (suspect.kernel.end > time) return false;
    sink_(suspect.kernel, suspect.met_migration ? OutlierCause::migration
                          : suspect.shared >= suspect.kernel.duration() / 2
                              ? OutlierCause::other_stream
                              : OutlierCause::unknown);
    return true;
  });
}

}  // namespace kernscope::analysis
