// Phases and idle time within a stretch of the run.
#include "analysis/time/verdicts.hpp"
#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

Ns time_within(const Glance& entry, Window window) {
  return std::max<Ns>(0, std::min(entry.end, window.end) - std::max(entry.start, window.start));
}

/// Scans strips for what touches a window, and tells how far it has come.
class Scanner {
 public:
  Scanner(const Contents& contents, Window window, const Progress& progress)
      : window_{std::max(window.start, contents.catalog().run.start),
                std::min(window.end, contents.catalog().run.end)},
        progress_(progress) {}

  void add(const Packed& strip, PackedStrip::Visitor visit) {
    if (!strip) return;
    jobs_.emplace_back(strip.get(), std::move(visit));
    entries_ += strip->whole().count;
  }

  /// It passes over those that are shorter than `least`, which the visitors may raise.
  void run(const Ns& least = 0) {
    double done = 0;
    for (const auto& [strip, visit] : jobs_) {
      const double count = strip->whole().count;
      const auto open = [&](const Glance& glance) {
        if (!touches(glance, window_) || glance.weight < least) return false;
        if (glance.count > part_events)
          progress_((done + count * share_at(glance.start, window_)) / entries_);
        return true;
      };
      strip->scan(open, visit);
      done += count;
    }
  }

 private:
  Window window_;
  const Progress& progress_;
  std::vector<std::pair<const PackedStrip*, PackedStrip::Visitor>> jobs_;
  double entries_ = 0;
};

/// Visits the calls of phases that enclose a stretch of a thread.
void enclosing(const Explanation::Thread* thread, Window window, auto&& visit) {
  if (thread == nullptr || !thread->phase_calls) return;
  thread->phase_calls->scan(
      [&](const Glance& glance) {
        return glance.start <= window.start && glance.end >= window.end;
      },
      [&](const Glance& entry, std::string_view bytes) {
        visit(unpack<Timed>(bytes, entry.start));
      });
}

}  // namespace

std::vector<analysis::Phase> phases_in(const Contents& contents, Window window,
                                       const Progress& progress) {
  if (!contents.explanation) return {};
  const Explanation& explanation = *contents.explanation;
  const model::Run& run = contents.catalog().run;
  if (explanation.summary.phases.empty() || (window.start <= run.start && window.end >= run.end))
    return explanation.summary.phases;

  std::vector<analysis::Phase> phases;
  for (const analysis::Phase& phase : explanation.summary.phases) {
    phases.push_back(
        {.name = phase.name, .parent = phase.parent, .depth = phase.depth, .series = phase.series});
  }
  Scanner scanner(contents, window, progress);
  for (const auto& [key, thread] : explanation.threads) {
    scanner.add(thread.phase_calls, [&](const Glance& entry, std::string_view bytes) {
      if (!starts_in(entry, window)) return;
      analysis::Phase& phase = phases[explanation.phase_of_node[entry.tag]];
      if (phase.times.calls == 0 || entry.start < phase.first_start)
        phase.first_start = entry.start;
      phase.times += unpack<Timed>(bytes, entry.start).times;
    });
  }
  for (const Explanation::Device& device : explanation.devices) {
    for (const Packed& gaps : device.gaps) {
      scanner.add(gaps, [&](const Glance& entry, std::string_view bytes) {
        const std::int32_t node = unpack<GapPart>(bytes, entry.start).node;
        if (node == model::unknown) return;
        phases[explanation.phase_of_node[node]].gaps.times[entry.tag] += time_within(entry, window);
      });
    }
  }
  scanner.run();
  for (auto phase = phases.rbegin(); phase != phases.rend(); ++phase) {
    if (phase->parent != model::unknown) phases[phase->parent].gaps += phase->gaps;
  }
  return phases;
}

std::vector<analysis::Timer> timers_in(const Contents& contents, Window window,
                                       const Progress& progress) {
  if (!contents.explanation) return {};
  std::vector<analysis::Timer> timers = contents.explanation->summary.timers;
  // Some of its readings are no share of a whole loop.
  for (analysis::Timer& timer : timers)
    timer.times = {}, timer.startup = 0, timer.loop = model::unknown;
  const auto add = [&](const Glance& entry, std::string_view bytes) {
    if (!starts_in(entry, window)) return;
    const auto reading = unpack<Timed>(bytes, entry.start);
    timers[reading.index].times += reading.times;
    timers[reading.index].startup += reading.startup;
  };
  Scanner scanner(contents, window, progress);
  for (const auto& [key, thread] : contents.explanation->threads) {
    for (const Level& level : thread.stopwatches) {
      for (const auto& strip : level) {
        scanner.add(std::static_pointer_cast<const PackedStrip>(strip), add);
      }
    }
  }
  scanner.run();
  for (analysis::Timer& timer : timers) timer.verdict = analysis::verdict_on(timer);
  return timers;
}

analysis::Gaps gaps_in(const Contents& contents, Window window) {
  analysis::Gaps sum;
  if (!contents.explanation) return sum;
  const auto open = [&](const Glance& glance) {
    if (!touches(glance, window)) return false;
    const bool is_inside = glance.start >= window.start && glance.end <= window.end;
    if (is_inside) sum.times[glance.tag] += glance.busy;
    return !is_inside;
  };
  for (const Explanation::Device& device : contents.explanation->devices) {
    for (const Packed& gaps : device.gaps) {
      if (!gaps) continue;
      gaps->walk(true, open, [&](const Glance& entry, std::int64_t) {
        sum.times[entry.tag] += time_within(entry, window);
      });
    }
  }
  return sum;
}

std::optional<Item> longest_of_phase(const Contents& contents, std::int32_t phase, Window window,
                                     const Progress& progress) {
  if (!contents.explanation) return std::nullopt;
  std::optional<model::Event> best;
  Ns to_beat_it = 0;
  Scanner scanner(contents, window, progress);
  for (const auto& [key, thread] : contents.explanation->threads) {
    scanner.add(thread.phase_calls, [&](const Glance& entry, std::string_view bytes) {
      if (contents.explanation->phase_of_node[entry.tag] != phase || !starts_in(entry, window))
        return;
      best = unpack<Timed>(bytes, entry.start).range;
      to_beat_it = best->duration() + 1;
    });
  }
  scanner.run(to_beat_it);
  return best ? item_of(contents, *best) : std::nullopt;
}

std::optional<Timed> phase_call(const Contents& contents, const model::Event& range) {
  std::optional<Timed> found;
  enclosing(contents.thread_of(range.track), {range.start, range.end}, [&](const Timed& call) {
    if (call.range.start == range.start && call.range.end == range.end &&
        call.range.label == range.label && call.range.extra == range.extra) {
      found = call;
    }
  });
  return found;
}

std::int32_t node_round(const Contents& contents, const model::Event& call) {
  std::optional<Timed> innermost;
  // Of those that begin together, the inner one has the younger node.
  const auto offer = [&](const Timed& phase) {
    if (!innermost || std::tie(phase.range.start, phase.index) >
                          std::tie(innermost->range.start, innermost->index)) {
      innermost = phase;
    }
  };
  const Explanation::Thread* thread = contents.thread_of(call.track);
  const Window moment{call.start, call.start + 1};
  enclosing(thread, moment, offer);
  if (!innermost && thread != nullptr && thread->owner)
    enclosing(&contents.explanation->threads.at(*thread->owner), moment, offer);
  return innermost ? innermost->index : model::unknown;
}

}  // namespace kernscope::timeline
