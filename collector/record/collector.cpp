#include "record/collector.hpp"

#include <unistd.h>

#include "record/cpu_allotment.hpp"
#include "record/python_hook.hpp"
#include "support/command_line.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

constexpr model::Ns commit_period = 500'000'000;

// After the duration: long enough for libtrace's next flush, and the most that a kernel is awaited.
constexpr model::Ns shortest_aftermath = 700'000'000, longest_aftermath = 30'000'000'000;

spool::ClockPair read_monotonic(const Session& session) {
  return spool::read_clock_pair(session.shared().ticks_are_tsc,
                                [] { return spool::clock_ns(CLOCK_MONOTONIC); });
}

}  // namespace

Origin::Origin(const Session& session)
    : monotonic(read_monotonic(session)), unix_ns(spool::clock_ns(CLOCK_REALTIME)) {}

Collector::Collector(const Session& session, const Origin& origin, const Options& options,
                     const std::string& path, const std::vector<std::string>& command,
                     std::int64_t pid)
    : session_(session),
      options_(options),
      origin_ns_(origin.monotonic.ns),
      pid_(pid),
      destination_(path, options) {
  destination_.clock.add({origin.monotonic.tick, 0});
  destination_.builder.catalog().run = {.source = "kernscope",
                                        .command = shareable_command_line(command),
                                        .host = host_name(),
                                        .origin_unix_ns = origin.unix_ns,
                                        .finished = false,
                                        .collector = getpid(),
                                        .millicpus = millicpus_of(pid)};
  if (options.sync_depth > 0) {
    destination_.builder.catalog().set_notice(
        {"sync-phases", fmt::format("--sync-phases added a device sync at both ends of each range "
                                    "at depth {}, so the program ran with less overlap than usual.",
                                    options.sync_depth)});
  }
  read_clock();
  commit_while_awaiting(pid);
}

void Collector::read_clock() {
  spool::ClockPair pair = read_monotonic(session_);
  pair.ns -= origin_ns_;
  destination_.clock.add(pair);
  destination_.now = pair.ns;
  // Under way, the run reaches to the present. It ends with the last process that recorded.
  model::Run& run = destination_.builder.catalog().run;
  if (!program_end_) run.end = std::max(run.end, pair.ns);
}

void Collector::find_new_processes() {
  for (const std::string& name : session_.process_files()) {
    if (readers_.contains(name)) continue;
    readers_.emplace(name,
                     std::make_unique<ProcessReader>(session_.folder() + "/" + name, destination_));
  }
}

// A launcher such as taskset narrows the allotment before the process that records begins.
void Collector::watch_conditions() {
  model::Catalog& catalog = destination_.builder.catalog();
  gpu_watch_.follow(catalog);
  if (catalog.processes.empty() || std::exchange(knows_cpus_, true)) return;
  const std::int64_t allotment = millicpus_of(catalog.processes.front().pid);
  if (allotment > 0) catalog.run.millicpus = allotment;
}

bool Collector::drain() {
  spool::Session& shared = session_.shared();
  ++shared.heartbeat;
  find_new_processes();
  for (auto& [name, reader] : readers_) {
    reader->take_thread_records(shared.root_exited && reader->pid() == pid_);
  }
  for (auto& [name, reader] : readers_) reader->take_control_records();
  samples_.fetch();
  read_clock();

  std::vector<SwitchChange> changes;
  for (auto& [name, reader] : readers_) reader->decode_control_records(changes);
  std::stable_sort(changes.begin(), changes.end(),
                   [](const SwitchChange& a, const SwitchChange& b) { return a.time < b.time; });
  for (const auto& [time, which, on] : changes) destination_.capture.turn(which, on, time);

  bool has_backlog = false;
  std::erase_if(readers_, [&](auto& entry) {
    ProcessReader& reader = *entry.second;
    reader.decode_thread_records();
    destination_.builder.catalog().run.simulated |= reader.is_simulated();
    has_backlog |= reader.has_backlog();
    if (reader.is_drained()) reader.finish(tally_);
    return reader.is_drained();
  });
  samples_.settle(false);
  watch_conditions();
  if (destination_.now - last_commit_ >= commit_period) {
    destination_.file.commit_if_free(up_to_date_catalog());
  }
  return has_backlog;
}

void Collector::drain_for_the_last_time() {
  session_.shared().closed = true;
  while (drain()) {
  }
}

void Collector::toggle_capture() {
  read_clock();
  destination_.capture.toggle_signal(destination_.now);
}

void Collector::program_ended(Ending ending) {
  read_clock();
  program_end_ = destination_.now;
  destination_.builder.catalog().run.ending = std::move(ending.text);
  tally_.signal = ending.signal;
}

std::vector<std::int64_t> Collector::recording_processes() const {
  std::vector<std::int64_t> pids;
  pids.reserve(readers_.size());
  for (const auto& [name, reader] : readers_) pids.push_back(reader->pid());
  return pids;
}

bool Collector::is_over() const {
  if (destination_.is_full()) return true;
  const model::Ns deadline = destination_.capture.deadline();
  if (destination_.now - shortest_aftermath < deadline) return false;
  return std::none_of(readers_.begin(), readers_.end(), [&](const auto& entry) {
    return destination_.now - longest_aftermath < deadline &&
           (entry.second->has_backlog() || entry.second->awaits_gpu_records());
  });
}

model::Catalog& Collector::up_to_date_catalog() {
  last_commit_ = destination_.now;
  destination_.builder.flush();
  model::Catalog& catalog = destination_.builder.catalog();
  catalog.windows = destination_.capture.windows_until(catalog.run.end);
  gpu_watch_.write_to(catalog);
  catalog.run.dropped = tally_.dropped;
  for (const auto& [name, reader] : readers_) catalog.run.dropped += reader->dropped();
  return catalog;
}

void Collector::commit_while_awaiting(std::int64_t pid) {
  if (std::exchange(destination_.builder.catalog().run.program, pid) == pid) return;
  destination_.file.commit(up_to_date_catalog());
}

void Collector::finish() {
  session_.shared().closed = true;
  tally_.cut_short = program_end_ && !readers_.empty() && !is_over();
  for (auto& [name, reader] : readers_) reader->finish(tally_);
  readers_.clear();
  finish_file(tally_so_far());
}

Tally Collector::tally_so_far() const {
  Tally tally = tally_;
  tally.failed_processes = session_.shared().failed_processes;
  for (const auto& [name, reader] : readers_) reader->add_to(tally);
  return tally;
}

void Collector::begin_part() {
  while (drain()) {
  }
  tally_before_part_ = tally_so_far();
  toggle_capture();
  destination_.builder.catalog().run.start = destination_.now;
}

void Collector::end_part(const std::string& next_path) {
  toggle_capture();
  program_end_ = destination_.now;
  while (drain()) {
  }
  finish_file(since(tally_before_part_, tally_so_far()));

  destination_.file.continue_in(next_path);
  destination_.capture = Capture(options_);
  program_end_.reset();
  destination_.builder.catalog().notices.clear();
}

void Collector::finish_file(Tally tally) {
  samples_.settle(true);
  watch_conditions();
  gpu_watch_.await_samples();

  model::Catalog& catalog = up_to_date_catalog();
  catalog.run.dropped = tally.dropped;
  tally.file_full = destination_.is_full();
  tally.capture_never_on = destination_.capture.is_limited() && catalog.windows.empty();
  add_notices(tally, options_, catalog);
  take_python_notices(session_.folder(), catalog);
  if (!program_end_) catalog.run.ending = "still running";
  catalog.run.finished = true;
  catalog.run.collector = catalog.run.program = 0;
  destination_.file.commit(catalog);
}

}  // namespace kernscope::record
