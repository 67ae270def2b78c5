#include "trace/fatal_signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "trace/flusher.hpp"
#include "trace/guest.hpp"
#include "trace/sandbox.hpp"

namespace kernscope::trace {
namespace {

using Action = struct sigaction;
using Handler = void (*)(int);
using SetHandler = Handler (*)(int, Handler);

// The interrupted thread may hold a lock that the flush needs.
constexpr int deadline_ms = 1000;
// Faults are left alone: runtimes such as Java's handle them, and pass them on to older handlers.
constexpr int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGABRT};

// These may be a sanitizer's or those of Java's libjsig, which must see the calls too.
struct NextFunctions {
  SetHandler signal, sysv_signal, sigset;
  int (*raise)(int);
  int (*sigaction)(int, const Action*, Action*);
};

constinit NextFunctions next_functions{};
// A forked child has nothing to flush.
constinit std::atomic<pid_t> flushing_process{0};

// A library that the program links may come after the C library, and have nothing behind it.
template <typename Function>
void find(Function*& function, const char* name) {
  find_next(function, name);
  if (function == nullptr) function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// Another library's constructor may set a handler before ours has run.
const NextFunctions& next() {
  NextFunctions& found = next_functions;
  if (found.sigaction == nullptr) {
    find(found.signal, "signal");
    find(found.sysv_signal, "__sysv_signal");
    find(found.sigset, "sigset");
    find(found.raise, "raise");
    find(found.sigaction, "sigaction");
  }
  return found;
}

bool wants_flush(int signal) {
  return std::ranges::count(fatal_signals, signal) != 0 && !must_keep_still() &&
         flushing_process == getpid();
}

bool is_handled_by(int signal, Handler handler) {
  Action action{};
  return next().sigaction(signal, nullptr, &action) == 0 && action.sa_handler == handler;
}

void flush_and_die(int signal) {
  // A program that goes round the C library finds this handler, and may call it from its own.
  if (!is_handled_by(signal, flush_and_die)) return;
  flush_for_good(deadline_ms);
  const Action by_default{};
  next().sigaction(signal, &by_default, nullptr);
  next().raise(signal);
}

Action flushing_action() {
  Action action{};
  action.sa_handler = flush_and_die;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  return action;
}

void stand_in_for_default(int signal) {
  if (!wants_flush(signal) || !is_handled_by(signal, SIG_DFL)) return;
  const Action ours = flushing_action();
  Action earlier{};
  next().sigaction(signal, &ours, &earlier);
  // Another thread has set its own just now.
  if (earlier.sa_handler != SIG_DFL) next().sigaction(signal, &earlier, nullptr);
}

int set_action(int signal, const Action* action, Action* earlier) {
  const Action ours = flushing_action();
  if (wants_flush(signal) && action != nullptr && action->sa_handler == SIG_DFL) action = &ours;
  const int result = next().sigaction(signal, action, earlier);
  if (result == 0 && earlier != nullptr && earlier->sa_handler == flush_and_die) *earlier = {};
  return result;
}

Handler set_handler(SetHandler set, int signal, Handler handler) {
  const Handler earlier = set(signal, handler);
  if (handler == SIG_DFL) stand_in_for_default(signal);
  return earlier == flush_and_die ? SIG_DFL : earlier;
}

bool is_blocked(int signal) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, signal) == 1;
}

}  // namespace

void prepare_signal_hooks() {
  next();
}

void flush_before_fatal_signals() {
  // The first process of a container ignores the signals that it does not handle.
  if (getpid() == 1) return;
  flushing_process = getpid();
  for (const int signal : fatal_signals) stand_in_for_default(signal);
}

// These have other names in C++, since the C library's headers rename or hide some of them.
#define KERNSCOPE_SET_ACTION(name)                                         \
  KERNSCOPE_EXPORT int hook##name(int, const Action*, Action*) asm(#name); \
  int hook##name(int signal, const Action* action, Action* earlier) {      \
    return set_action(signal, action, earlier);                            \
  }
KERNSCOPE_SET_ACTION(sigaction)
KERNSCOPE_SET_ACTION(__sigaction)

#define KERNSCOPE_SET_HANDLER(name, set)                        \
  KERNSCOPE_EXPORT Handler hook##name(int, Handler) asm(#name); \
  Handler hook##name(int number, Handler handler) {             \
    return set_handler(next().set, number, handler);            \
  }
KERNSCOPE_SET_HANDLER(signal, signal)
KERNSCOPE_SET_HANDLER(bsd_signal, signal)
KERNSCOPE_SET_HANDLER(ssignal, signal)
KERNSCOPE_SET_HANDLER(sysv_signal, sysv_signal)
KERNSCOPE_SET_HANDLER(__sysv_signal, sysv_signal)
KERNSCOPE_SET_HANDLER(sigset, sigset)

}  // namespace kernscope::trace

using namespace kernscope::trace;

// For a handler with SA_RESETHAND the kernel restores the default unseen, and the handler then
// sends the signal again by one of these two.

KERNSCOPE_EXPORT int raise(int signal) noexcept {
  stand_in_for_default(signal);
  return next().raise(signal);
}

KERNSCOPE_EXPORT int kill(pid_t pid, int signal) noexcept {
  if (wants_flush(signal) && pid == getpid()) {
    stand_in_for_default(signal);
    // Were another thread to take the signal, this one would run on during the flush.
    if (is_handled_by(signal, flush_and_die) && !is_blocked(signal)) return next().raise(signal);
  }
  return static_cast<int>(syscall(SYS_kill, pid, signal));
}
