// Recording with kernscope as the program's parent.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "record/guarded_collector.hpp"
#include "record/program.hpp"

namespace kernscope::record {
namespace {

class Supervisor {
 public:
  Supervisor(const SignalInbox& inbox, const Bystander& bystander, GuardedCollector& collector,
             const Options& options, const Say& say)
      : inbox_(inbox), bystander_(bystander), collector_(collector), options_(options), say_(say) {}

  /// Returns the program's wait status.
  int await_program(pid_t pid) {
    for (int status = 0, timeout_ms = idle_ms;; timeout_ms = collector_.drain() ? 0 : idle_ms) {
      if (const auto signal = fetch_signal(timeout_ms); signal && !has_reached(pid, *signal)) {
        kill(pid, signal->si_signo);
      }
      if (waitpid(pid, &status, WNOHANG) == pid) return status;
    }
  }

  // A launcher may end before its workers, and their work is the point of the recording.
  void await_descendants() {
    const std::int64_t start = spool::clock_ns(CLOCK_MONOTONIC);
    for (bool said = false;;) {
      const bool has_backlog = collector_.drain();
      std::vector<std::int64_t> pids;
      collector_.use([&](Collector& collector) { pids = collector.recording_processes(); });
      if (pids.empty()) return;
      if (!said && !has_backlog && spool::clock_ns(CLOCK_MONOTONIC) - start > 1'000'000'000) {
        said = true;
        say_(
            fmt::format("the program has ended, but its process {} still records; Ctrl-C stops "
                        "the wait",
                        pids.front()));
      }
      const auto signal = fetch_signal(has_backlog ? 0 : idle_ms);
      const int number = signal ? signal->si_signo : 0;
      if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
        collector_.use([](Collector& collector) { collector.drain_for_the_last_time(); });
        return;
      }
    }
  }

 private:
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

  bool has_reached(pid_t pid, const siginfo_t& signal) const {
    return bystander_.also_received(signal.si_signo) && getpgid(pid) == getpgrp();
  }

  const SignalInbox& inbox_;
  const Bystander& bystander_;
  GuardedCollector& collector_;
  const Options& options_;
  const Say& say_;
};

}  // namespace

Outcome run(const std::vector<std::string>& command, const Options& options, const Say& say) {
  const std::string library = trace_library_path();
  const SignalInbox inbox;
  const Bystander bystander;
  RecordingFile file(command, options, getpid());
  const Session session(options, command.front());

  const Origin origin(session);
  const pid_t pid = start_program(command, library, session.folder(), inbox);
  release_standard_streams();
  GuardedCollector collector(session, origin, options, file, command, pid, say);
  Supervisor supervisor(inbox, bystander, collector, options, say);

  const int status = supervisor.await_program(pid);
  Outcome outcome;
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.exit_code = outcome.signal != 0 ? 128 + outcome.signal : WEXITSTATUS(status);
  collector.use([&](Collector& active) {
    active.program_ended({outcome.signal != 0 ? "signal " + signal_name(outcome.signal)
                                              : fmt::format("exit code {}", outcome.exit_code),
                          outcome.signal});
  });
  supervisor.await_descendants();
  collector.finish();
  outcome.path = collector.has_file() ? file.path() : "";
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
