#include "analysis/analysis.hpp"
#include "analysis/captured_time.hpp"

namespace kernscope::analysis {
namespace {

class DeviceUseAnalysis final : public Analysis {
 public:
  explicit DeviceUseAnalysis(const model::Catalog& catalog)
      : catalog_(catalog), captured_(catalog.windows) {
    states_.push_back({.use = {.device = {.number = model::unknown}}});
    for (const model::Device& device : catalog.devices) states_.push_back({.use = {device}});
  }

  bool wants(model::Kind kind) const override { return model::runs_on_gpu(kind); }

  void add(const model::Event& event) override {
    auto& [use, busy_until] = states_[catalog_.track(event).device - model::unknown];
    if (use.operations++ == 0) {
      busy_until = event.start;
      first_start_ = std::min(first_start_, event.start);
    }
    if (event.start > busy_until) {
      accumulate(use.idle, captured_.between(busy_until, event.start));
      busy_until = event.start;
    }
    if (event.end > busy_until) {
      accumulate(use.busy, event.end - busy_until);
      busy_until = event.end;
    }
  }

  void finish(Summary& summary) override {
    Totals& totals = summary.totals;
    totals.wall = catalog_.run.end - catalog_.run.start;
    totals.captured = captured_.between(catalog_.run.start, catalog_.run.end);
    for (State& state : states_) {
      if (state.use.operations == 0) continue;
      totals.gpu_span =
          std::max(totals.gpu_span, captured_.between(first_start_, state.busy_until));
      accumulate(totals.gpu_busy, state.use.busy);
      accumulate(totals.gpu_idle, state.use.idle);
      summary.devices.push_back(std::move(state.use));
    }
    std::sort(summary.devices.begin(), summary.devices.end(),
              [](const auto& a, const auto& b) { return a.device.number < b.device.number; });
  }

 private:
  struct State {
    DeviceUse use;
    Ns busy_until = 0;
  };

  const model::Catalog& catalog_;
  CapturedTime captured_;
  Ns first_start_ = INT64_MAX;
  std::vector<State> states_;  // The unknown device, and then those of the catalog.
};

}  // namespace

std::unique_ptr<Analysis> device_use(const model::Catalog& catalog) {
  return std::make_unique<DeviceUseAnalysis>(catalog);
}

}  // namespace kernscope::analysis
