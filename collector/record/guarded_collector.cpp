#include "record/guarded_collector.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "record/signals.hpp"
#include "support/units.hpp"

namespace kernscope::record {
namespace {

// Each recording process takes a descriptor. The program has started, and keeps its own limit.
void allow_many_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

GuardedCollector::GuardedCollector(const Session& session, const Plan& plan, RecordingFile& file,
                                   std::int64_t pid, Say say)
    : session_(session), file_(file), say_(std::move(say)) {
  allow_many_files();
  bool is_ours = false;
  guard([&] {
    file.begin();
    is_ours = true;
    if (identity_of(plan.path) != plan.file_identity) fail("it has been moved or replaced");
    collector_.emplace(session, plan, pid);
    has_file_ = true;
  });
  if (is_ours && !has_file_) file.remove();
  if (const int signal = plan.options.capture_signal; signal != 0) {
    say_(fmt::format("capture is off; `kill -{} {}` turns it on and off",
                     signal_name(signal).substr(3), getpid()));
  }
}

void GuardedCollector::guard(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    stop(fmt::format("recording to {} stopped: {}", file_.path(), error.what()));
  }
}

void GuardedCollector::stop(std::string failure) {
  // The spool stops growing, and the processes count what no longer fits.
  session_.shared().chunk_limit = 0;
  if (collector_) dropped_before_failure_ = collector_->dropped_by_released_processes();
  collector_.reset();
  failure_ = std::move(failure);
}

void GuardedCollector::stop_if_file_is_gone() {
  if (!has_file_ || !path().empty()) return;
  has_file_ = false;
  stop(fmt::format("{} was removed or replaced during the run, so this run is not saved",
                   file_.path()));
}

void GuardedCollector::use(const std::function<void(Collector&)>& action) {
  if (collector_) guard([&] { action(*collector_); });
}

bool GuardedCollector::drain() {
  bool has_backlog = false, is_over = false;
  stop_if_file_is_gone();
  use([&](Collector& collector) {
    has_backlog = collector.drain();
    is_over = collector.is_over();
  });
  if (!is_over) return has_backlog;
  finish();
  if (failure_.empty()) say_(fmt::format("capture is over, and {} is finished", path()));
  return false;
}

std::vector<std::int64_t> GuardedCollector::drain_fully() {
  while (drain()) {
  }
  std::vector<std::int64_t> pids;
  use([&](Collector& collector) { pids = collector.recording_processes(); });
  return pids;
}

void GuardedCollector::program_ended(const Ending& ending) {
  ending_ = ending.text;
  use([&](Collector& collector) { collector.program_ended(ending); });
}

void GuardedCollector::count_losses() {
  try {
    std::int64_t lost = dropped_before_failure_;
    for (const std::string& name : session_.process_files()) {
      ProcessSpool spool(session_.file(name));
      lost += spool.unsaved_records() + spool.dropped();
    }
    failure_ += fmt::format("; about {} lost", count_of(lost, "record"));
    if (has_file_) store::note_loss(path(), *ending_, lost);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to tell.
  }
}

void GuardedCollector::finish() {
  use([](Collector& collector) { collector.finish(); });
  collector_.reset();
  stop_if_file_is_gone();
  if (failure_.empty() || !ending_ || file_.present_path().empty()) return;
  count_losses();
  ending_.reset();
}

}  // namespace kernscope::record
