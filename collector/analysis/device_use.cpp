#include "analysis/analysis.hpp"
#include "analysis/captured_time.hpp"

namespace kernscope::analysis {
namespace {

/// The time that events cover. They come in order of their starts.
struct Union {
  Ns length = 0, until = INT64_MIN;

  void add(const model::Event& event) {
    if (event.end <= until) return;
    accumulate(length, event.end - std::max(event.start, until));
    until = event.end;
  }
};

class DeviceUseAnalysis final : public Analysis {
 public:
  DeviceUseAnalysis(const model::Catalog& catalog, const std::vector<Stage>& stages)
      : catalog_(catalog), stages_(stages), captured_(catalog.windows) {
    states_.push_back({.use = {.device = {.number = model::unknown}}});
    for (const model::Device& device : catalog.devices) states_.push_back({.use = {device}});
  }

  bool wants(model::Kind kind) const override { return model::runs_on_gpu(kind); }

  void add(const model::Event& event) override {
    const model::Track& track = catalog_.track(event);
    State& state = states_[track.device - model::unknown];
    DeviceUse& use = state.use;
    const std::int32_t rank = catalog_.processes[track.process].rank;
    if (use.operations++ == 0) {
      use.start = state.all.until = event.start;
      use.rank = rank;
      first_start_ = std::min(first_start_, event.start);
    }
    if (use.rank != rank) use.rank = model::unknown;
    if (event.start > state.all.until) {
      accumulate(use.idle, captured_.between(state.all.until, event.start));
    }
    state.all.add(event);

    const bool communicates = stages_[event.label] == Stage::communication;
    const bool computes = !communicates && catalog_.label(event).kind == model::Kind::kernel;
    if (communicates) state.communication.add(event);
    if (!computes && !communicates) state.transfer.add(event);
    if (computes) state.compute.add(event);
    if (computes || communicates) state.compute_or_communication.add(event);
    if (!communicates) state.compute_or_transfer.add(event);
  }

  void finish(Summary& summary) override {
    Totals& totals = summary.totals;
    totals.wall = catalog_.run.end - catalog_.run.start;
    totals.captured = captured_.between(catalog_.run.start, catalog_.run.end);
    for (State& state : states_) {
      if (state.use.operations == 0) continue;
      state.conclude();
      totals.gpu_span = std::max(totals.gpu_span, captured_.between(first_start_, state.use.end));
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
    Union all, compute, transfer, communication, compute_or_transfer, compute_or_communication;

    void conclude() {
      use.end = all.until;
      use.busy = all.length;
      use.compute = compute.length;
      use.transfer = transfer.length;
      use.communication = communication.length;
      use.hidden_transfer = use.transfer - (compute_or_transfer.length - use.compute);
      use.hidden_communication =
          use.communication - (compute_or_communication.length - use.compute);
    }
  };

  const model::Catalog& catalog_;
  const std::vector<Stage>& stages_;
  CapturedTime captured_;
  Ns first_start_ = INT64_MAX;
  std::vector<State> states_;  // The unknown device, and then those of the catalog.
};

}  // namespace

std::unique_ptr<Analysis> device_use(const model::Catalog& catalog,
                                     const std::vector<Stage>& stages) {
  return std::make_unique<DeviceUseAnalysis>(catalog, stages);
}

std::optional<double> imbalance(const std::vector<DeviceUse>& devices) {
  double most = 0, sum = 0, count = 0;
  for (const DeviceUse& use : devices) {
    if (use.device.number == model::unknown) continue;
    most = std::max(most, static_cast<double>(use.compute));
    sum += static_cast<double>(use.compute);
    ++count;
  }
  return count > 1 && sum > 0 ? std::optional(most * count / sum - 1) : std::nullopt;
}

}  // namespace kernscope::analysis
