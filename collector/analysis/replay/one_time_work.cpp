#include "analysis/replay/one_time_work.hpp"

namespace kernscope::analysis {

void OneTimeWork::Stretches::add(Stretch stretch) {
  std::vector<Stretch> pieces;
  split(stretch.start, stretch.end, Cause::host, [&](Ns start, Ns end, Cause cause) {
    if (cause == Cause::host) pieces.push_back({start, end, stretch.cause, stretch.recurs});
  });
  for (const Stretch& piece : pieces) all_.insert(first_after(piece.start), piece);
}

void OneTimeWork::add_overhead(const model::Track& track, std::string_view name,
                               const model::Event& event) {
  const bool is_profilers = name.starts_with("profiler");
  if (!is_profilers && !name.ends_with(" loading") && !name.ends_with(" start-up") &&
      !name.starts_with("JIT")) {
    return;
  }
  by_thread_[{track.process, track.thread}].push_back(
      {event.start, event.end, is_profilers ? Cause::profiler : Cause::startup,
       is_profilers && !name.ends_with(" start-up")});
}

OneTimeWork::Stretches OneTimeWork::of(model::ProcessId process, std::int64_t thread) const {
  std::vector<Stretch> merged;
  for (const std::int64_t key : {thread, std::int64_t{model::unknown}}) {
    const auto found = by_thread_.find({process, key});
    if (found != by_thread_.end())
      merged.insert(merged.end(), found->second.begin(), found->second.end());
  }
  std::stable_sort(merged.begin(), merged.end(),
                   [](const Stretch& a, const Stretch& b) { return a.start < b.start; });
  Stretches stretches;
  for (const Stretch& stretch : merged) stretches.add(stretch);
  return stretches;
}

}  // namespace kernscope::analysis
