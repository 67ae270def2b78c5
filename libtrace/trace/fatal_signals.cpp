#include "trace/fatal_signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

#include "trace/flusher.hpp"
#include "trace/guest.hpp"

namespace kernscope::trace {
namespace {

// The interrupted thread may hold a lock that the flush needs.
constexpr int deadline_ms = 1000;

bool is_handled_by(int signal, void (*handler)(int)) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == handler;
}

void flush_and_die(int signal) {
  // A handler that the program installed later may call the one that it replaced.
  if (!is_handled_by(signal, flush_and_die)) return;
  flush_for_good(deadline_ms);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void flush_before_fatal_signals() {
  // The first process of a container ignores the signals that it does not handle.
  if (getpid() == 1) return;
  struct sigaction action {};
  action.sa_handler = flush_and_die;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  // Faults are left alone: runtimes such as Java's handle them, and pass them on to older handlers.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGABRT}) {
    if (is_handled_by(signal, SIG_DFL)) sigaction(signal, &action, nullptr);
  }
}

}  // namespace kernscope::trace

// After a KeyboardInterrupt, Python restores the default action and sends itself the signal.
KERNSCOPE_EXPORT int kill(pid_t pid, int signal) noexcept {
  using namespace kernscope::trace;
  const bool is_fatal =
      (signal == SIGINT || signal == SIGTERM) && pid == getpid() && is_handled_by(signal, SIG_DFL);
  if (is_fatal) flush_for_good(deadline_ms);
  const auto result = static_cast<int>(syscall(SYS_kill, pid, signal));
  if (is_fatal) resume_flushing();
  return result;
}
