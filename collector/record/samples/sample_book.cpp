#include "record/samples/sample_book.hpp"

#include <utility>

#include "record/destination.hpp"
#include "support/process.hpp"

namespace kernscope::record {

void SampleBook::fetch() {
  for (Sample& sample : sampler_.take()) held_[sample.pid].push_back(std::move(sample));
}

void SampleBook::admit(const Sample& sample, model::ProcessId process) {
  const model::Ns time = std::min(destination_.clock.time_of(sample.tick), destination_.now);
  const model::Ns earliest = destination_.builder.catalog().run.start;
  if (time < earliest || !destination_.capture.contains(time)) return;
  const model::TrackId track =
      destination_.builder.track({model::Lane::samples, process, sample.thread});
  pending_.push_back(
      {{.start = std::max(earliest, time - sample.weight), .end = time, .track = track},
       sample.activity,
       destination_.sites.entry_for(*sample.stack)});
}

void SampleBook::admit_known_processes() {
  constexpr model::Ns sweep_period = 1'000'000'000;
  const bool sweeps = destination_.now - last_sweep_ > sweep_period;
  if (sweeps) last_sweep_ = destination_.now;
  const std::vector<model::Process>& processes = destination_.builder.catalog().processes;
  std::erase_if(held_, [&](const auto& entry) {
    const auto process = std::find_if(processes.rbegin(), processes.rend(),
                                      [&](const auto& known) { return known.pid == entry.first; });
    if (process == processes.rend()) return sweeps && !is_running(entry.first);
    for (const Sample& sample : entry.second) {
      admit(sample, static_cast<model::ProcessId>(processes.rend() - process - 1));
    }
    return true;
  });
}

void SampleBook::settle(bool all) {
  admit_known_processes();
  destination_.sites.settle(all);
  model::Builder& builder = destination_.builder;
  for (; !pending_.empty(); pending_.pop_front()) {
    auto& [event, activity, stack] = pending_.front();
    if (!stack->site) break;
    event.value = *stack->site;
    event.label = builder.label(model::sample_label(builder, activity, *stack->site));
    destination_.add(event);
  }
  const auto was_refused = [&](const auto& process) { return sampler_.was_refused(process.pid); };
  if (!all || std::ranges::none_of(builder.catalog().processes, was_refused)) return;
  builder.catalog().set_notice(
      {"no-stack-samples",
       "Some stacks were not sampled, as this system does not let kernscope read the program's "
       "memory. --no-host-sampling does not try."});
}

}  // namespace kernscope::record
