#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::int64_t many_waits = 20;

struct Named {
  std::string name;
  Ns time = 0;
};

enum class Prefer { innermost, outermost };

// A name that holds most of the time, wherever in the tree it stands. That of a whole iteration,
// such as ProfilerStep, says nothing.
std::optional<Named> culprit(const PhaseTree& tree, const std::map<PhaseTree::Node, Ns>& times,
                             Ns total, Prefer prefer) {
  struct Sum {
    Ns time = 0;
    double levels_up = 0;  // Weighted by time.
  };
  const std::vector<bool> outermost = tree.outermost_of_name();
  std::map<std::string_view, Sum> by_name;
  for (const auto& [innermost, time] : times) {
    double levels = 0;
    for (PhaseTree::Node node = innermost; node != model::unknown;
         node = tree.parent(node), ++levels) {
      if (!outermost[node] || tree.is_iteration(node)) continue;
      Sum& sum = by_name[tree.name(node)];
      sum = {sum.time + time, sum.levels_up + levels * static_cast<double>(time)};
    }
  }
  std::erase_if(by_name, [&](const auto& entry) { return entry.second.time < total / 3 * 2; });
  if (by_name.empty()) return std::nullopt;
  const auto best = std::ranges::min_element(by_name, {}, [&](const auto& entry) {
    const double levels = entry.second.levels_up / static_cast<double>(entry.second.time);
    return prefer == Prefer::innermost ? levels : -levels;
  });
  return Named{std::string(best->first), best->second.time};
}

class HostBound final : public Detector {
 public:
  explicit HostBound(const Evidence& evidence) : evidence_(evidence) {
    for (const model::Block& block : evidence.recording.blocks()) {
      const model::Track& track = evidence.catalog.tracks[block.track];
      if (track.lane != model::Lane::stream) continue;
      model::Window& span =
          gpu_spans_.try_emplace(track.process, model::Window{block.first_start, block.last_end})
              .first->second;
      span.end = std::max(span.end, block.last_end);
    }
  }

  // Before the first operation and after the last, there is nothing to overlap a stretch with.
  bool applies(const Step& step) override {
    if (step.thread == model::unknown || step.host() - step.one_time_host < long_host_stretch)
      return false;
    const auto span = gpu_spans_.find(evidence_.survey.threads[step.thread].process);
    if (span == gpu_spans_.end() || step.call.start <= span->second.start ||
        step.call.start >= span->second.end)
      return false;
    kept_ = std::max({step.one_time_host, span->second.start - step.arrival_from,
                      step.host() - captured_.between(step.arrival_from, step.call.start)});
    return true;
  }

  void edit(Step& step) override { step.arrival.lag = std::min(step.host(), kept_); }

  std::optional<Finding> conclude(Ns saving) const override {
    const HostWaits& waits = evidence_.host_waits;
    // A busy machine holds any thread up now and then, and a few stretches beside a far longer
    // start-up are most likely a library's share of it.
    const Ns startup = waits.count < many_waits ? evidence_.summary.gaps[Cause::startup] : 0;
    if (waits.count == 0 || saving < (evidence_.working_time() + startup) / 10) return std::nullopt;
    // The user's code calls the outermost operator, and lies in the innermost range.
    auto inside = culprit(evidence_.operators, waits.by_operator, waits.total, Prefer::outermost);
    if (!inside) inside = culprit(evidence_.phases, waits.by_phase, waits.total, Prefer::innermost);
    const std::string next = next_launch();
    const std::string gaps = waits.count == 1
                                 ? "one gap"
                                 : fmt::format("{} of up to {}", count_of(waits.count, "gap"),
                                               duration_text(waits.longest));
    const std::string text =
        inside ? fmt::format(
                     "The GPU waits {} for the host's own code, {} of it inside {}. That is {}.",
                     duration_text(waits.total), duration_text(inside->time), inside->name, gaps)
               : fmt::format("The GPU waits {} for the host's own code, in {}{} {}.",
                             duration_text(waits.total), gaps,
                             waits.count == 1 ? "" : ", above all", next);
    return Finding{.id = "host-bound",
                   .title = "Take the host's work off the GPU's path",
                   .where = inside && !next_has_site() ? inside->name : next,
                   .evidence = text,
                   .advice =
                       "Faster kernels cannot help. Do that work ahead in other threads or "
                       "processes, make it cheaper, or move it to the GPU."};
  }

 private:
  bool next_has_site() const {
    return evidence_.catalog.labels[heaviest(evidence_.host_waits.by_next_call)].site != 0;
  }

  std::string next_launch() const {
    const HostWaits& waits = evidence_.host_waits;
    if (next_has_site()) {
      return "before " +
             evidence_.names.site(evidence_.catalog.labels[heaviest(waits.by_next_call)].site);
    }
    return "before " + evidence_.names.operation(heaviest(waits.by_next_operation));
  }

  const Evidence& evidence_;
  CapturedTime captured_{evidence_.catalog.windows};
  std::map<model::ProcessId, model::Window> gpu_spans_;
  Ns kept_ = 0;
};

}  // namespace

std::unique_ptr<Detector> host_bound(const Evidence& evidence) {
  return std::make_unique<HostBound>(evidence);
}

}  // namespace kernscope::analysis
