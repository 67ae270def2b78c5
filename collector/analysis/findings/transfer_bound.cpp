#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

bool crosses_bus(model::Direction direction) {
  return direction == model::Direction::host_to_device ||
         direction == model::Direction::device_to_host;
}

class TransferBound final : public Detector {
 public:
  explicit TransferBound(const Evidence& evidence) : evidence_(evidence), places_(evidence) {}

  bool applies(const Step& step) override {
    if (step.work.size() != 1 || step.thread == model::unknown) return false;
    const model::Event& copy = step.work.front().operation->event;
    return crosses_bus(evidence_.catalog.label(copy).direction) &&
           copy.value > max_small_copy_bytes;
  }

  // The copy gets a stream of its own. It still takes turns with others in its direction, and a
  // download still follows the work that made its data.
  void edit(Step& step) override {
    Work& copy = step.work.front();
    places_.add(step, copy.duration);
    bytes_ += copy.operation->event.value;
    if (evidence_.catalog.label(copy.operation->event).direction ==
        model::Direction::host_to_device) {
      copy.in_stream = copy.after_legacy = {};
    }
    copy.for_resources = {copy.engine};
    copy.extends = {copy.engine};
    copy.own = nowhere;
    step.stop_waiting();
  }

  bool only_closes_gaps() const override { return false; }

  std::optional<Finding> conclude(Ns saving) const override {
    const Ns kernels = evidence_.summary.totals.kernel_time;
    if (places_.total() <= kernels) return std::nullopt;
    return Finding{
        .id = "transfer-bound",
        .title = "Copy less, or overlap the copies",
        .where = places_.where(),
        .evidence =
            fmt::format("Moving {} between host and GPU takes {}, against {} for all kernels, "
                        "which is the most that overlapping just those two can save.",
                        size_text(bytes_), duration_text(places_.total()), duration_text(kernels)),
        .advice =
            "Keep data on the GPU between uses. Otherwise copy it in pieces, from pinned memory "
            "on a second stream, while other work goes on.",
        .saving = std::min(saving, places_.total())};
  }

 private:
  const Evidence& evidence_;
  Places places_;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Detector> transfer_bound(const Evidence& evidence) {
  Ns copying = 0;
  for (const Transfers& row : evidence.summary.copies)
    copying += crosses_bus(row.direction) ? row.timing.total : 0;
  const Totals& totals = evidence.summary.totals;
  return totals.kernels > 0 && copying > totals.kernel_time
             ? std::make_unique<TransferBound>(evidence)
             : nullptr;
}

}  // namespace kernscope::analysis
