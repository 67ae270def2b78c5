#include "report/chrome_layout.hpp"

#include <fmt/core.h>

#include "report/traces.hpp"

namespace kernscope::report {
namespace {

using model::Lane;

bool on_gpu(const model::Track& track) {
  return track.lane == Lane::stream || track.lane == Lane::paging;
}

}  // namespace

std::int64_t Ids::take(std::int64_t wanted) {
  if (wanted < 0 || wanted > INT32_MAX) wanted = next_spare_++;
  while (!taken_.insert(wanted).second) wanted = next_spare_++;
  return wanted;
}

ChromeLayout::ChromeLayout(const model::Catalog& catalog) : catalog_(catalog) {
  for (const model::Thread& thread : catalog.threads) {
    thread_names_[{thread.process, thread.thread}] = thread.name;
  }
  for (const model::Stream& stream : catalog.streams) {
    stream_names_[{stream.process, stream.context, stream.stream}] = stream.name;
  }
  for (const model::Process& process : catalog.processes) {
    std::string name = process.name.empty() ? "process" : process.name;
    if (process.rank != model::unknown) name += fmt::format(" (rank {})", process.rank);
    groups_.push_back({pids_.take(process.pid > 0 ? process.pid : model::unknown), name});
  }
  for (const model::Track& track : catalog.tracks) {
    track_strands_.push_back(track.lane == Lane::details || track.lane == Lane::samples ||
                                     track.lane == Lane::memory
                                 ? 0
                                 : strand_of(track));
  }
}

Place ChromeLayout::place(const model::Event& event) {
  Strand& strand = strands_[track_strands_[event.track]];
  const model::Label& label = catalog_.label(event);
  std::vector<model::Ns>& open = strand.open_ends;
  while (!open.empty() && open.back() <= event.start) open.pop_back();
  // On the main row, a range that need not nest would push aside those that do.
  const bool fits = (label.flags & model::flag::start_end) == 0 &&
                    (open.empty() || (event.end <= open.back() && !on_gpu(catalog_.track(event))));
  if (fits) open.push_back(event.end);
  return rows_[fits ? strand.main_row : extra_row(strand, event)].place;
}

// A thread's calls, ranges and operators share one row, so that they nest.
std::size_t ChromeLayout::strand_of(const model::Track& track) {
  Place place;
  if (on_gpu(track)) {
    place.pid = gpu_pid(track);
    place.tid = tids_[place.pid].take(track.stream);
  } else {
    const auto [entry, added] =
        thread_strands_.try_emplace({track.process, track.thread}, strands_.size());
    if (!added) return entry->second;
    place.pid = pid_of(track.process);
    place.tid = tids_[place.pid].take(track.thread);
  }
  strands_.push_back({.main_row = rows_.size()});
  rows_.push_back({place, row_name(track), rows_.size()});
  return strands_.size() - 1;
}

std::int64_t ChromeLayout::gpu_pid(const model::Track& track) {
  const auto [entry, added] = gpu_pids_.try_emplace({track.process, track.device});
  if (!added) return entry->second;
  const std::int32_t number = device_number(catalog_, track);
  std::string name = catalog_.run.simulated ? "simulated GPU" : "GPU";
  if (number != model::unknown) {
    const std::string& model = catalog_.devices[track.device].name;
    name += fmt::format(" {}{}{}", number, model.empty() ? "" : ": ", model);
  }
  if (catalog_.processes.size() > 1) name += fmt::format(", process {}", pid_of(track.process));
  groups_.push_back({pids_.take(number), name});
  return entry->second = groups_.back().pid;
}

std::string ChromeLayout::row_name(const model::Track& track) const {
  if (track.lane == Lane::paging) return "managed memory";
  if (track.lane == Lane::stream) {
    const auto named = stream_names_.find({track.process, track.context, track.stream});
    if (named != stream_names_.end() && !named->second.empty()) return std::string(named->second);
    return track.stream == model::unknown ? "stream" : fmt::format("stream {}", track.stream);
  }
  const auto named = thread_names_.find({track.process, track.thread});
  if (named != thread_names_.end()) return std::string(named->second);
  return track.thread == model::unknown ? "thread" : fmt::format("thread {}", track.thread);
}

std::size_t ChromeLayout::extra_row(Strand& strand, const model::Event& event) {
  std::size_t row = rows_.size();
  if (!strand.extra_rows.empty() && strand.extra_rows.top().first <= event.start) {
    row = strand.extra_rows.top().second;
    strand.extra_rows.pop();
  } else {
    const Row main = rows_[strand.main_row];
    const Place place{main.place.pid, tids_[main.place.pid].take(model::unknown)};
    rows_.push_back({place, main.name + " (overlapping)", strand.main_row});
  }
  strand.extra_rows.emplace(event.end, row);
  return row;
}

}  // namespace kernscope::report
