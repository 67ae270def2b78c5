// Recording under bare LD_PRELOAD, where the program has started kernscope.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <sstream>

#include "record/guarded_collector.hpp"
#include "record/inherited.hpp"
#include "record/program.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

void say(const std::string& text) {
  dprintf(STDERR_FILENO, "kernscope: %s\n", printable(text).c_str());
}

// The program must not find a child that it did not start, nor a pipe that someone else holds open,
// and a signal that ends the program's group must leave the collector to finish.
void detach() {
  if (const pid_t child = fork(); child != 0) _exit(child < 0 ? 1 : 0);
  setsid();
  for (const int descriptor : inherited_descriptors()) close(descriptor);
  // Nothing else may take the number of a standard stream that the program lacks.
  for (int spare = 0; spare >= 0 && spare <= STDERR_FILENO;) {
    spare = open("/dev/null", O_RDWR);
    if (spare > STDERR_FILENO) close(spare);
  }
}

std::vector<std::string> command_of(std::int64_t pid) {
  std::istringstream text(read_small_file(fmt::format("/proc/{}/cmdline", pid)));
  std::vector<std::string> command;
  for (std::string argument; std::getline(text, argument, '\0');) command.push_back(argument);
  if (command.empty()) command.emplace_back("program");
  return command;
}

// Only a parent learns how a process has ended, unless it says so itself.
Ending ending_of(const spool::Session& shared) {
  if (shared.root_exited) return {fmt::format("exit code {}", shared.root_exit_code.load())};
  return shared.root_ends_unseen ? Ending{} : Ending{"killed", Ending::unknown_signal};
}

void collect(std::int64_t pid, const Options& options) {
  const SignalInbox inbox;
  const std::vector<std::string> command = command_of(pid);
  RecordingFile file(command, options, pid, say);
  const Session session(options, command.front());
  Plan plan = plan_for(session, options, file.path(), command);
  plan.file_identity = file.identity();
  write_checkpoint(session, plan);
  spool::Session& shared = session.shared();
  shared.program = static_cast<std::int32_t>(pid);
  session.ask_leave_to_read();
  const auto root_runs = [&] { return !shared.root_exited && is_running(pid); };
  bool has_let_go = false;
  const auto let_program_go = [&] {
    if (std::exchange(has_let_go, true)) return;
    dprintf(STDOUT_FILENO, "%s", session.folder().c_str());
    release_standard_streams();
  };
  // With the variables exported, every `ls` is recorded, and must not replace a real recording.
  if (file.replaces_another()) {
    let_program_go();
    while (root_runs() && session.process_files().empty()) inbox.fetch(idle_ms);
    if (session.process_files().empty()) return;
  }
  GuardedCollector collector(session, plan, file, pid, say);
  if (collector.path().empty()) throw Error(collector.failure());
  let_program_go();

  const auto pause = [&](int timeout_ms) {
    const auto signal = inbox.fetch(timeout_ms);
    if (signal && signal->si_signo == options.capture_signal) {
      collector.use([](Collector& active) { active.toggle_capture(); });
    }
  };
  while (root_runs()) pause(collector.drain() ? 0 : idle_ms);
  collector.program_ended(ending_of(shared));

  // Descendants may be waiting for the first process to exit, so it cannot wait for them.
  for (std::vector<std::int64_t> pids; !(pids = collector.drain_fully()).empty(); pause(idle_ms)) {
    collector.use([&](Collector& active) { active.commit_while_awaiting(pids.front()); });
    shared.root_released = true;
  }
  bool is_empty = false;
  collector.use([&](Collector& active) { is_empty = active.is_empty(); });
  collector.finish();
  if (!collector.failure().empty()) {
    say(collector.failure());
  } else if (is_empty && options.output.empty()) {
    // With LD_PRELOAD exported, every `ls` would leave a file.
    file.remove();
  } else {
    say(fmt::format("saved {0}; `kernscope report {0}` reads it", collector.path()));
  }
}

}  // namespace

int collect_preloaded(std::int64_t pid, const Options& options) {
  detach();
  try {
    collect(pid, options);
    return 0;
  } catch (const std::exception& error) {
    say(fmt::format("not recording: {}", error.what()));
    return 1;
  }
}

}  // namespace kernscope::record
