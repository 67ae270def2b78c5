#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

constexpr double min_imbalance = 0.1;

// The busiest device, and those that have a real part of the work at the same time. Busiest first.
std::vector<DeviceUse> team_of(std::vector<DeviceUse> devices) {
  std::erase_if(devices, [](const DeviceUse& use) { return use.device.number == model::unknown; });
  if (devices.empty()) return {};
  std::ranges::stable_sort(devices, std::greater(), &DeviceUse::compute);
  std::erase_if(devices, [busiest = devices.front()](const DeviceUse& use) {
    const Ns shared = std::min(use.end, busiest.end) - std::max(use.start, busiest.start);
    return use.compute <= busiest.compute / 50 ||
           shared < std::min(use.end - use.start, busiest.end - busiest.start) / 2;
  });
  return devices;
}

std::string name_of(const DeviceUse& use) {
  return use.rank != model::unknown ? fmt::format("rank {}", use.rank)
                                    : fmt::format("GPU {}", use.device.number);
}

class DeviceImbalance final : public Detector {
 public:
  DeviceImbalance(const Evidence& evidence, std::vector<DeviceUse> team)
      : evidence_(evidence),
        team_(std::move(team)),
        places_(evidence),
        scales_(evidence.catalog.devices.size()) {
    for (const DeviceUse& use : team_) mean_ += use.compute / std::ssize(team_);
    const auto ratio = [](Ns part, Ns whole) {
      return static_cast<double>(part) / static_cast<double>(std::max<Ns>(whole, 1));
    };
    for (std::size_t id = 0; id < scales_.size(); ++id) {
      const auto use = std::ranges::find(team_, evidence.catalog.devices[id], &DeviceUse::device);
      if (use == team_.end()) continue;
      // A collective's kernel runs for as long as it waits for the busiest.
      const Ns waited = std::min(team_.front().compute - use->compute, use->communication);
      scales_[id] = {ratio(mean_, use->compute), 1 - ratio(waited, use->communication),
                     use == team_.begin()};
    }
  }

  bool applies(const Step& step) override {
    return std::ranges::any_of(step.work, &Work::is_kernel);
  }

  void edit(Step& step) override {
    for (Work& work : step.work) {
      const model::Event& event = work.operation->event;
      const model::DeviceId device = evidence_.catalog.track(event).device;
      if (!work.is_kernel || device == model::unknown) continue;
      const Scale& scale = scales_[device];
      const bool computes = evidence_.survey.stages[event.label] != Stage::communication;
      if (computes && scale.is_busiest && step.thread != model::unknown)
        places_.add(step, work.duration);
      work.duration = static_cast<Ns>(static_cast<double>(work.duration) *
                                      (computes ? scale.compute : scale.collective));
    }
  }

  bool only_closes_gaps() const override { return false; }

  std::optional<Finding> conclude(Ns saving) const override {
    const DeviceUse &most = team_.front(), &least = team_.back();
    return Finding{
        .id = "device-imbalance",
        .title = "Share the work equally",
        .where = places_.where(),
        .evidence = fmt::format(
            "Of {} GPUs, {} computes for {} and {} for only {}. Equal shares would be {}.",
            team_.size(), name_of(most), duration_text(most.compute), name_of(least),
            duration_text(least.compute), duration_text(mean_)),
        .advice =
            "Partition by work, such as edges and not vertices, or deal out smaller pieces "
            "as GPUs come free.",
        .saving = std::min(saving, most.compute - mean_)};
  }

 private:
  struct Scale {
    double compute = 1, collective = 1;
    bool is_busiest = false;
  };

  const Evidence& evidence_;
  std::vector<DeviceUse> team_;
  Places places_;
  std::vector<Scale> scales_;  // By device.
  Ns mean_ = 0;
};

}  // namespace

std::unique_ptr<Detector> device_imbalance(const Evidence& evidence) {
  std::vector<DeviceUse> team = team_of(evidence.summary.devices);
  if (imbalance(team).value_or(0) < min_imbalance) return nullptr;
  return std::make_unique<DeviceImbalance>(evidence, std::move(team));
}

}  // namespace kernscope::analysis
