#include "analysis/memory/memory_use.hpp"
#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

using analysis::Cause;
using analysis::Finding;

constexpr Ns iterations_shown = 4;

// In a window that is longer than this many times the item, the item would be lost.
constexpr Ns max_context = 200;
constexpr Ns shortest_item = 2000;

std::vector<bool> only(LookId look) {
  std::vector<bool> wanted(look + 1);
  wanted[look] = true;
  return wanted;
}

// Of the calls that hold the most time, one of usual length from mid-run.
std::optional<Example> typical(std::vector<Example> examples) {
  if (examples.empty()) return std::nullopt;
  const auto weight = [](const Example& example) {
    return example.call.duration() + (example.operation ? example.operation->duration() : 0);
  };
  std::map<model::LabelId, Ns> by_call;
  for (const Example& example : examples) by_call[example.call.label] += weight(example);
  const model::LabelId heaviest =
      std::ranges::max_element(by_call, {}, [](const auto& sum) { return sum.second; })->first;
  std::erase_if(examples, [&](const Example& example) { return example.call.label != heaviest; });
  if (examples.size() < 8) return *std::ranges::max_element(examples, {}, weight);
  const auto middle = std::span(examples).subspan(examples.size() * 3 / 8, examples.size() / 4);
  std::ranges::stable_sort(middle, {}, weight);
  return middle[middle.size() / 2];
}

std::optional<Item> shown_example(const Contents& contents, const Finding& finding) {
  const auto found = contents.explanation->examples.find(finding.id);
  if (found == contents.explanation->examples.end()) return std::nullopt;
  std::vector<Example> examples = found->second;
  const bool is_of_calls = finding.id == "sync-in-loop" || finding.id == "alloc-in-loop";
  if (!is_of_calls) std::erase_if(examples, [](const Example& each) { return !each.operation; });
  // Where both are concerned, the advice is about the kernels.
  const auto launches_kernel = [&](const Example& each) {
    return each.operation && contents.catalog().label(*each.operation).kind == model::Kind::kernel;
  };
  if (!is_of_calls && std::ranges::any_of(examples, launches_kernel))
    std::erase_if(examples, std::not_fn(launches_kernel));
  const std::optional<Example> example = typical(std::move(examples));
  if (!example) return std::nullopt;
  if (finding.id == "sync-in-loop") {
    const Window call{example->call.start, example->call.end};
    if (auto gap = longest(contents, only(static_cast<LookId>(Cause::sync)), call, no_progress))
      return gap;
  }
  return item_of(contents, is_of_calls ? example->call : *example->operation);
}

// A first reading is often unlike the rest: it shows set-up, and nothing else.
std::optional<Item> shown_reading(const Contents& contents, const Finding& finding) {
  const std::vector<analysis::Timer>& timers = contents.explanation->summary.timers;
  const auto timer = std::ranges::find(timers, finding.where, analysis::place_of);
  if (timer == timers.end()) return std::nullopt;
  const std::vector<bool> wanted = only(contents.explanation->timer_looks[timer - timers.begin()]);
  const auto first = find(contents, wanted, {.start = INT64_MIN}, true, no_progress);
  const auto last = find(contents, wanted, {.start = INT64_MAX}, false, no_progress);
  if (!first || !last || finding.id == "startup-in-timing") return first;
  return find(contents, wanted, {.row = -1, .start = std::midpoint(first->start, last->start)},
              true, no_progress);
}

// The kernel that `where` names or launches; else the one with the most time.
std::optional<Item> shown_kernel(const Contents& contents, const Finding& finding, Window working) {
  const std::vector<analysis::KernelTimes>& kernels = contents.explanation->summary.kernels;
  if (kernels.empty()) return std::nullopt;
  auto kernel = std::ranges::find_if(kernels, [&](const analysis::KernelTimes& each) {
    return !finding.where.empty() &&
           (each.short_name == finding.where || each.site == finding.where);
  });
  if (kernel == kernels.end()) kernel = kernels.begin();
  const std::vector<bool> wanted = contents.looks.named(kernel->name);
  const Item middle{.start = std::midpoint(working.start, working.end)};
  const auto later = find(contents, wanted, middle, true, no_progress, kernel->timing.min);
  return later ? later : find(contents, wanted, middle, false, no_progress, kernel->timing.min);
}

std::optional<Item> shown_item(const Contents& contents, const Finding& finding, Window working) {
  if (finding.id == "incomplete") return std::nullopt;
  if (finding.id == "unsynchronized-timer" || finding.id == "inherited-wait" ||
      finding.id == "startup-in-timing") {
    return shown_reading(contents, finding);
  }
  if (finding.id == "host-bound")
    return longest(contents, only(static_cast<LookId>(Cause::host)), all_time, no_progress);
  const std::optional<Item> example = shown_example(contents, finding);
  return example ? example : shown_kernel(contents, finding, working);
}

// Of the innermost loop round this time that takes most of its parent's time; else 0.
Ns iteration_at(const std::vector<analysis::Loop>& loops, Ns time) {
  std::int32_t chosen = model::unknown;
  for (std::int32_t index = 0; index < std::ssize(loops); ++index) {
    const analysis::Loop& loop = loops[index];
    if (loop.parent != chosen || time < loop.start || time > loop.end) continue;
    if (chosen == model::unknown || loop.total > loops[chosen].total / 2) chosen = index;
  }
  return chosen != model::unknown ? loops[chosen].typical_iteration : 0;
}

Window window_round(const Contents& contents, const Item& item) {
  Window shown{item.start, item.end};
  const Details about = details(contents, item);
  for (const std::optional<Window>& more : {about.work, about.whole}) {
    if (more) shown = {std::min(shown.start, more->start), std::max(shown.end, more->end)};
  }
  const Ns length = std::max(shown.end - shown.start, shortest_item);
  const Ns iteration = iteration_at(contents.explanation->summary.loops, item.start);
  const Ns context = std::min(iterations_shown * iteration / max_context, length) * max_context;
  const Ns margin = std::max(length / 2, (context - length) / 2);
  const model::Run& run = contents.catalog().run;
  return {std::max(run.start, shown.start - margin), std::min(run.end, shown.end + margin)};
}

// From where memory can first have been taken to a little after it ran out, with the failed call.
Place lead_up_to_failure(const Contents& contents) {
  const analysis::MemoryUse& memory = *contents.explanation->summary.memory;
  const analysis::MemoryFailure& failure = *memory.main_failure();
  const model::Run& run = contents.catalog().run;
  const Ns first = run.start + memory.first_slice, time = std::max(first, run.start + failure.time);
  const std::optional<Item> call = find(contents, contents.looks.named(failure.origin.call),
                                        {.start = time}, false, no_progress);
  // The way there tells nothing without a row of memory.
  if (call && std::ranges::count(contents.rows, RowKind::memory, &Row::kind) == 0) {
    const Ns margin =
        std::min(20 * std::max(call->end - call->start, shortest_item), run.end - run.start);
    return {{std::max(run.start, call->start - margin), std::min(run.end, call->end + margin)},
            call};
  }
  return {{first, std::min(run.end, time + (time - first) / 20 + 1)}, call};
}

}  // namespace

Place evidence(const Contents& contents, const Finding& finding, Window working) {
  if (!contents.explanation) return {working};
  if (finding.id == "out-of-memory") return lead_up_to_failure(contents);
  const std::optional<Item> item = shown_item(contents, finding, working);
  return {item ? window_round(contents, *item) : working, item};
}

}  // namespace kernscope::timeline
