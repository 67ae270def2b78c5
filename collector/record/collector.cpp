#include "record/collector.hpp"

#include <unistd.h>

#include "record/absent_ranks.hpp"
#include "record/cpu_allotment.hpp"
#include "record/open_work.hpp"
#include "record/python_hook.hpp"
#include "support/command_line.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

constexpr model::Ns commit_period = 500'000'000;

// After the duration: long enough for libtrace's next flush, and the most that a kernel is awaited.
constexpr model::Ns shortest_aftermath = 700'000'000, longest_aftermath = 30'000'000'000;

// Chunks that wait for a checkpoint: so many bring it forward, and so many are not worth it.
constexpr std::size_t checkpoint_chunks = 128, max_spent_chunks = 2048;

}  // namespace

Collector::Collector(const Session& session, Plan plan, std::int64_t pid)
    : session_(session),
      plan_(std::move(plan)),
      pid_(pid),
      destination_(plan_.path, plan_.options, nullptr) {
  begin_run();
  read_clock();
  commit_while_awaiting(pid);
}

Collector::Collector(const Session& session, Plan plan, const Earlier* earlier, Archive& state)
    : session_(session),
      plan_(std::move(plan)),
      pid_(session.shared().program),
      destination_(plan_.path, plan_.options, earlier),
      knows_cpus_(true) {
  if (earlier != nullptr) {
    keep(state);
  } else {
    begin_run();
  }
  tally_.is_recovered = true;
  destination_.last_watched = destination_.builder.catalog().run.end;
  destination_.builder.catalog().run.collector = getpid();
}

void Collector::begin_run() {
  destination_.clock.add({plan_.origin.monotonic.tick, 0});
  destination_.builder.catalog().run = {.source = "kernscope",
                                        .command = plan_.command,
                                        .host = host_name(),
                                        .origin_unix_ns = plan_.origin.unix_ns,
                                        .finished = false,
                                        .collector = getpid(),
                                        .millicpus = millicpus_of(pid_)};
  if (plan_.options.sync_depth > 0) {
    destination_.builder.catalog().set_notice(
        {"sync-phases", fmt::format("--sync-phases added a device sync at both ends of each range "
                                    "at depth {}, so the program ran with less overlap than usual.",
                                    plan_.options.sync_depth)});
  }
}

void Collector::read_clock() {
  spool::ClockPair pair = session_.read_monotonic();
  pair.ns -= plan_.origin.monotonic.ns;
  destination_.clock.add(pair);
  destination_.now = pair.ns;
  // Under way, the run reaches to the present. It ends with the last process that recorded.
  model::Run& run = destination_.builder.catalog().run;
  if (!program_end_) run.end = std::max(run.end, destination_.end_of_life());
}

void Collector::find_new_processes() {
  for (const std::string& name : session_.process_files()) {
    if (readers_.contains(name) || spent_.contains(name)) continue;
    readers_.emplace(name, std::make_unique<ProcessReader>(session_.file(name), destination_));
  }
}

// A launcher such as taskset narrows the allotment before the process that records begins.
void Collector::watch_conditions() {
  if (tally_.is_recovered) return;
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
    if (!reader.is_drained()) return false;
    reader.finish(tally_);
    spent_[entry.first] = reader.spool().header().chunk_count;
    return true;
  });
  samples_.settle(false);
  watch_conditions();
  save_if_due();
  return has_backlog;
}

bool Collector::is_settled() const {
  return destination_.sites.is_settled() &&
         std::ranges::all_of(readers_, [](const auto& row) { return row.second->is_settled(); });
}

void Collector::save_if_due() {
  std::size_t spent = 0;
  for (const auto& [name, chunks] : spent_) spent += chunks + 1;
  for (const auto& [name, reader] : readers_) spent += reader->spool().spent_chunks();
  const std::size_t limit = session_.shared().chunk_limit;
  // A checkpoint holds every open range. It must not cost more than the records that it frees.
  const std::size_t worth = std::max(checkpoint_chunks, checkpoint_bytes_ / spool::chunk_bytes);
  const bool is_due = destination_.now - last_commit_ >= commit_period ||
                      (spent > std::min(worth, limit / 8) && is_settled());
  if (is_due) describe_open_work();
  if (is_due && destination_.file.commit_if_free(up_to_date_catalog()) && is_settled()) {
    take_checkpoint();
  } else if (spent > std::min(max_spent_chunks, limit / 2)) {
    // Room for the program's records comes before the means to recover them.
    remove_checkpoint(session_);
    release_spool();
  }
}

void Collector::take_checkpoint() {
  if (plan_.is_recoverable) {
    if (std::string path = held_file_.path(); !path.empty()) plan_.path = std::move(path);
    const model::Catalog& catalog = destination_.builder.catalog();
    Commit commit{destination_.file.events(), catalog.tracks.size(), catalog.processes.size()};
    Archive archive;
    archive(plan_, commit);
    keep(archive);
    write_checkpoint(session_, archive);
    checkpoint_bytes_ = archive.bytes().size();
  }
  release_spool();
}

void Collector::release_spool() {
  dropped_by_released_ = tally_.dropped;
  for (const auto& [name, reader] : readers_) reader->spool().recycle();
  for (const auto& [name, chunks] : std::exchange(spent_, {})) {
    if (unlink(session_.file(name).c_str()) == 0) session_.shared().chunks_in_files -= chunks;
  }
}

void Collector::describe_open_work() {
  std::vector<std::string> sentences;
  for (const auto& [name, reader] : readers_) {
    std::ranges::move(reader->open_work(), std::back_inserter(sentences));
  }
  std::ranges::copy(tally_.open_work, std::back_inserter(sentences));
  set_open_work_notices(sentences, pid_, destination_.builder.catalog());
}

void Collector::hand_over() {
  destination_.sites.settle(true);
  describe_open_work();
  model::Catalog& catalog = up_to_date_catalog();
  catalog.run.end = std::max(catalog.run.end, destination_.now);
  catalog.run.program = pid_;
  catalog.run.collector = model::unknown;
  destination_.file.commit(catalog);
  if (is_settled()) take_checkpoint();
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
  program_end_ = destination_.end_of_life();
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
  if (!tally_.is_recovered) gpu_watch_.write_to(catalog);
  note_ranks(session_.folder(), catalog);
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
  // What goes on after the capture is over is not where the program stands.
  if (!program_end_) tally_.open_work.clear();
  describe_open_work();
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
  set_open_work_notices({}, pid_, destination_.builder.catalog());
  finish_file(since(tally_before_part_, tally_so_far()));

  destination_.file.continue_in(next_path);
  destination_.capture = Capture(plan_.options);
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
  add_notices(tally, plan_.options, catalog);
  note_absent_job(session_.folder(), catalog);
  take_python_notices(session_.folder(), catalog);
  if (!program_end_) catalog.run.ending = "still running";
  catalog.run.finished = true;
  catalog.run.collector = catalog.run.program = 0;
  destination_.file.commit(catalog);
}

}  // namespace kernscope::record
