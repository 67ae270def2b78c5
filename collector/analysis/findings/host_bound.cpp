#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "analysis/host/host_code.hpp"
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

// The functions that hold a real share of the host's gaps. An operator is named otherwise.
std::vector<HostCode::Place> main_functions(const HostCode* code) {
  constexpr std::size_t most = 3;
  if (code == nullptr) return {};
  const Ns least = total_time(*code, HostTime::gaps) / 7;
  std::vector<HostCode::Place> places = by_function(*code, code->places, HostTime::gaps);
  std::erase_if(places, [&](const HostCode::Place& place) {
    return place.time < least || place.frame == 0 || code->frames[place.frame].is_operator;
  });
  places.resize(std::min(places.size(), most));
  return places;
}

// A sentence each, as the overview drops the last ones first.
std::string function_sentences(const HostCode* code, const std::vector<HostCode::Place>& places) {
  std::string text;
  for (const HostCode::Place& place : places) {
    text += fmt::format(" {} is in {}.", share_text(place.time, total_time(*code, HostTime::gaps)),
                        text_of(*code, place));
  }
  return text;
}

std::string_view cure_for(model::Activity activity) {
  switch (activity) {
    case model::Activity::gc: return "Call gc.freeze() after set-up, or collect less often.";
    case model::Activity::import: return "Import those modules before the GPU's work starts.";
    case model::Activity::jit:
      return "Warm up first, and keep shapes fixed so that nothing recompiles.";
    case model::Activity::worker:
      return "Use more workers, let them run further ahead, or give them less to do.";
    case model::Activity::lock:
      return "Speed up the thread that this one waits for, or share its work among several.";
    case model::Activity::gil: return "Move the thread that holds the GIL to a process of its own.";
    case model::Activity::file: return "Read ahead or write behind in another thread.";
    case model::Activity::sleep: return "Remove the sleep, or launch the next work before it.";
    default:
      return "Do that work ahead in other threads or processes, make it cheaper, or move it to "
             "the GPU.";
  }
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
    const HostCode* code = evidence_.summary.host_code.get();
    const std::vector<HostCode::Place> functions = main_functions(code);
    const std::string named = function_sentences(code, functions);
    const bool has_one_cause =
        !functions.empty() && functions[0].time > total_time(*code, HostTime::gaps) / 2;
    const std::string text =
        inside
            ? fmt::format("The GPU waits {} for the host's own code, {} of it inside {}.{} {} {}.",
                          duration_text(waits.total), duration_text(inside->time), inside->name,
                          named, named.empty() ? "That is" : "In all that is", gaps)
            : fmt::format("The GPU waits {} for the host's own code, in {}{} {}.{}",
                          duration_text(waits.total), gaps, waits.count == 1 ? "" : ", above all",
                          next, named);
    return Finding{.id = "host-bound",
                   .title = "Take the host's work off the GPU's path",
                   .where = inside && !next_has_site() ? inside->name : next,
                   .evidence = text,
                   .advice = fmt::format("Faster kernels cannot help. {}",
                                         cure_for(has_one_cause ? functions[0].activity
                                                                : model::Activity::unspecified))};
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
