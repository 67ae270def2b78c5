// Recording with kernscope as the program's parent.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "record/guarded_collector.hpp"
#include "record/inherited.hpp"
#include "record/program.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

constexpr std::int64_t second = 1'000'000'000;

class Supervisor {
 public:
  Supervisor(const SignalInbox& inbox, GuardedCollector& collector, const Options& options,
             const Say& say)
      : inbox_(inbox), collector_(collector), options_(options), say_(say) {}

  /// Returns the program's wait status.
  int await_program(pid_t pid, const Bystander& bystander) {
    for (int status = 0, timeout_ms = idle_ms;; timeout_ms = collector_.drain() ? 0 : idle_ms) {
      if (const auto signal = fetch_signal(timeout_ms)) {
        const bool has_reached =
            bystander.also_received(signal->si_signo) && getpgid(pid) == getpgrp();
        if (!has_reached) kill(pid, signal->si_signo);
      }
      for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (child == pid && !WIFSTOPPED(status)) return status;
        // A program that suspends itself gives the terminal back only if its parent stops too.
        if (child == pid && WSTOPSIG(status) == SIGTSTP && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
          std::raise(SIGTSTP);
        }
      }
    }
  }

  // A launcher may end before its workers, and their work is the point of the recording. Those that
  // record are awaited, and the others get a second in which to begin, since they may be daemons.
  void await_descendants() {
    const std::int64_t start = spool::clock_ns(CLOCK_MONOTONIC);
    std::int64_t last_seen = start;
    for (bool said = false;;) {
      const bool has_children = reap_children();
      const bool has_backlog = collector_.drain();
      const std::int64_t now = spool::clock_ns(CLOCK_MONOTONIC);
      std::vector<std::int64_t> pids;
      collector_.use([&](Collector& collector) { pids = collector.recording_processes(); });
      if (pids.empty() && !has_children) return;
      if (!pids.empty()) last_seen = now;
      if (now - last_seen > second) {
        return collector_.use([](Collector& collector) { collector.note_left_processes(); });
      }
      if (now - start > second && !pids.empty() && !has_backlog && !std::exchange(said, true)) {
        say_(fmt::format(
            "the program has ended, but its process {} still records; Ctrl-C stops the wait",
            pids.front()));
      }
      const auto signal = fetch_signal(has_backlog ? 0 : idle_ms);
      const int number = signal ? signal->si_signo : 0;
      if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
        return collector_.use([](Collector& collector) { collector.drain_for_the_last_time(); });
      }
    }
  }

 private:
  /// Returns whether any are left.
  static bool reap_children() {
    pid_t child = 0;
    while ((child = waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    return child == 0;
  }

  /// A signal that may concern the program.
  std::optional<siginfo_t> fetch_signal(int timeout_ms) {
    const auto signal = inbox_.fetch(timeout_ms);
    if (!signal) return std::nullopt;
    // SIGPIPE and SIGXFSZ that the kernel raises for our own writes bear our pid.
    if (signal->si_signo == SIGCHLD || (signal->si_code == SI_USER && signal->si_pid == getpid())) {
      return std::nullopt;
    }
    if (signal->si_signo != options_.capture_signal) return signal;
    collector_.use([](Collector& collector) { collector.toggle_capture(); });
    return std::nullopt;
  }

  const SignalInbox& inbox_;
  GuardedCollector& collector_;
  const Options& options_;
  const Say& say_;
};

}  // namespace

Outcome run(const std::vector<std::string>& command, const Options& options, const Say& say) {
  const std::string library = trace_library_path();
  if (spool_root().empty()) {
    say(fmt::format("not recording: {}", no_room_for_spool));
    become_program(command);
  }
  const SignalInbox inbox;
  std::optional<Bystander> bystander(std::in_place);
  // The program's orphans then become our children, and can be seen.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  RecordingFile file(command, options, getpid(), say);
  const Session session(options, command.front());

  if (const std::string chosen = variable("KERNSCOPE_SPOOL");
      !chosen.empty() &&
      !session.folder().starts_with(std::filesystem::absolute(chosen).string())) {
    say(fmt::format("{} has no room for the spool, which goes to {}", chosen, session.folder()));
  }
  Plan plan = plan_for(session, options, file.path(), command);
  plan.file_identity = file.identity();
  write_checkpoint(session, plan);
  const pid_t pid = start_program(command, library, session, inbox);
  release_standard_streams(options.keeps_standard_output);
  release_inherited_descriptors();
  GuardedCollector collector(session, plan, file, pid, say);
  Supervisor supervisor(inbox, collector, options, say);

  const int status = supervisor.await_program(pid, *bystander);
  bystander.reset();
  Outcome outcome;
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.exit_code = outcome.signal != 0 ? 128 + outcome.signal : WEXITSTATUS(status);
  collector.program_ended({outcome.signal != 0 ? "signal " + signal_name(outcome.signal)
                                               : fmt::format("exit code {}", outcome.exit_code),
                           outcome.signal});
  supervisor.await_descendants();
  collector.finish();
  outcome.path = collector.path();
  outcome.failure = collector.failure();
  return outcome;
}

void exit_like(const Outcome& outcome) {
  std::fflush(nullptr);
  if (outcome.signal != 0) {
    // Our core dump must not replace the program's.
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(outcome.signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::raise(outcome.signal);
  }
  _exit(outcome.exit_code);
}

}  // namespace kernscope::record
