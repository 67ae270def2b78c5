#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

// With no pinned copy to go by: staging about halves the speed, up to what PCIe 4 carries.
constexpr double usual_gain = 2, usual_top_speed = 25;  // Bytes a nanosecond.
constexpr std::int64_t min_bytes_for_speed = 1 << 20;

// That of the recording's own large pinned copies, or 0.
double pinned_speed(const Summary& summary) {
  double best = 0;
  for (const Transfers& row : summary.copies) {
    const bool is_pinned =
        row.source == model::Memory::pinned || row.target == model::Memory::pinned;
    if (!is_pinned || row.bytes / row.timing.count < min_bytes_for_speed || row.timing.total == 0)
      continue;
    best = std::max(best, static_cast<double>(row.bytes) / static_cast<double>(row.timing.total));
  }
  return best;
}

class PageableCopy final : public Detector {
 public:
  explicit PageableCopy(const Evidence& evidence)
      : catalog_(evidence.catalog),
        places_(evidence),
        pinned_speed_(pinned_speed(evidence.summary)) {}

  // A small read-back is followed by a wait anyway, since the program wants the value.
  bool applies(const Step& step) override {
    if (step.work.size() != 1 || step.thread == model::unknown) return false;
    const model::Event& copy = step.work.front().operation->event;
    const model::Label& label = catalog_.label(copy);
    return label.kind == model::Kind::copy && is_pageable(label) &&
           copy.value > max_small_copy_bytes;
  }

  void edit(Step& step) override {
    Work& copy = step.work.front();
    const std::int64_t bytes = copy.operation->event.value;
    places_.add(step, copy.duration);
    bytes_ += bytes;
    const double at_top_speed =
        static_cast<double>(bytes) / (pinned_speed_ > 0 ? pinned_speed_ : usual_top_speed);
    const double with_gain =
        pinned_speed_ > 0 ? 0 : static_cast<double>(copy.duration) / usual_gain;
    copy.duration = std::min(copy.duration, static_cast<Ns>(std::max(at_top_speed, with_gain)));
    if (is_async_call(catalog_, step.call)) {
      has_async_ = true;
      step.stop_waiting();
    } else if (step.after_own_work) {
      step.after_own_work = std::max<Ns>(0, *step.after_own_work);
    }
  }

  bool only_closes_gaps() const override { return false; }

  std::optional<Finding> conclude(Ns /*saving*/) const override {
    return Finding{
        .id = "pageable-copy",
        .title = "Pin the host memory",
        .where = places_.where(),
        .evidence = fmt::format(
            "{} of pageable memory took {} to copy, at {}{}. {}", size_text(bytes_),
            duration_text(places_.total()), bandwidth_text(bytes_, places_.total()),
            has_async_ ? ", and blocked calls that are meant to be asynchronous" : "",
            pinned_speed_ > 0 ? fmt::format("Pinned copies reach {:.3g} GB/s here.", pinned_speed_)
                              : "The saving assumes that pinned is twice as fast."),
        .advice =
            "Allocate those buffers with cudaMallocHost, or pin_memory=True in PyTorch. Pinning "
            "takes time too, so reuse them."};
  }

 private:
  const model::Catalog& catalog_;
  Places places_;
  double pinned_speed_;
  std::int64_t bytes_ = 0;
  bool has_async_ = false;
};

}  // namespace

std::unique_ptr<Detector> pageable_copy(const Evidence& evidence) {
  const bool has_any = std::ranges::any_of(evidence.summary.copies, [](const Transfers& row) {
    return row.source == model::Memory::pageable || row.target == model::Memory::pageable;
  });
  return has_any ? std::make_unique<PageableCopy>(evidence) : nullptr;
}

}  // namespace kernscope::analysis
