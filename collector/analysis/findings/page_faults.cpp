#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

// Faults are served a few pages at a time, with the kernel stalled in between.
constexpr Ns max_pause_between_migrations = 1'000'000;
constexpr double prefetch_speed = 12;  // Bytes a nanosecond: PCIe 3, the least that is likely.

bool migrates_to_gpu(model::Direction direction) {
  return direction == model::Direction::migration_to_device ||
         direction == model::Direction::migration_between_devices;
}

class PageFaults final : public Detector {
 public:
  explicit PageFaults(const Evidence& evidence)
      : catalog_(evidence.catalog),
        places_(evidence),
        // Sources put migrations on stream 0, which is no stream of the program's.
        migrations_(evidence.recording,
                    [](const model::Track& track) {
                      return track.lane == model::Lane::paging ||
                             (track.lane == model::Lane::stream && track.stream <= 0);
                    }),
        next_(migrations_.next()) {}

  bool applies(const Step& step) override {
    if (step.work.empty() || step.thread == model::unknown) return false;
    while (!in_reach_.empty() && in_reach_.front().end < step.call.start) in_reach_.pop_front();
    for (; next_ != nullptr && next_->start < step.work.back().operation->event.end;
         next_ = migrations_.next()) {
      if (migrates_to_gpu(catalog_.label(*next_).direction)) in_reach_.push_back(*next_);
    }
    return std::ranges::any_of(step.work,
                               [&](const Work& work) { return stall_of(work).bytes > 0; });
  }

  void edit(Step& step) override {
    for (Work& work : step.work) {
      const auto [time, bytes, count] = stall_of(work);
      if (bytes == 0) continue;
      places_.add(step, time);
      bytes_ += bytes;
      count_ += count;
      work.duration -=
          std::max<Ns>(0, time - static_cast<Ns>(static_cast<double>(bytes) / prefetch_speed));
    }
  }

  bool only_closes_gaps() const override { return false; }

  std::optional<Finding> conclude(Ns /*saving*/) const override {
    return Finding{
        .id = "page-faults",
        .title = "Prefetch the managed memory",
        .where = places_.where(),
        .evidence = fmt::format("{} stalled for {} while {} came over on demand, in {}.",
                                count_of(places_.count(), "kernel"), duration_text(places_.total()),
                                size_text(bytes_), count_of(count_, "migration")),
        .advice =
            "Call cudaMemPrefetchAsync before the launch, and do not touch that memory "
            "on the host between kernels."};
  }

 private:
  struct Stall {
    Ns time = 0;
    std::int64_t bytes = 0, count = 0;
  };

  // From the kernel's start to the end of the last migration within it, less long pauses.
  Stall stall_of(const Work& work) const {
    if (!work.is_kernel) return {};
    const model::Event& kernel = work.operation->event;
    Stall stall;
    Ns reached = kernel.start;
    auto migration =
        std::partition_point(in_reach_.begin(), in_reach_.end(),
                             [&](const model::Event& event) { return event.start < kernel.start; });
    for (; migration != in_reach_.end() && migration->start < kernel.end; ++migration) {
      const model::DeviceId device = catalog_.track(*migration).device;
      if (device != model::unknown && device != catalog_.track(kernel).device) continue;
      if (migration->start - reached > max_pause_between_migrations) reached = migration->start;
      const Ns end = std::clamp(migration->end, reached, kernel.end);
      stall = {stall.time + end - reached, stall.bytes + migration->value, stall.count + 1};
      reached = end;
    }
    return stall;
  }

  const model::Catalog& catalog_;
  Places places_;
  model::EventStream migrations_;
  const model::Event* next_;
  std::deque<model::Event> in_reach_;  // Those that work in flight may overlap.
  std::int64_t bytes_ = 0, count_ = 0;
};

}  // namespace

std::unique_ptr<Detector> page_faults(const Evidence& evidence) {
  const bool has_any =
      std::ranges::any_of(evidence.catalog.labels, migrates_to_gpu, &model::Label::direction);
  return has_any ? std::make_unique<PageFaults>(evidence) : nullptr;
}

}  // namespace kernscope::analysis
