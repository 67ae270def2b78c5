#include "record/signals.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iterator>

#include "record/inherited.hpp"
#include "support/error.hpp"

namespace kernscope::record {
namespace {

// All but those that stop and continue a process, which must act on kernscope as on the program.
sigset_t fetched_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, signal);
  return signals;
}

std::optional<siginfo_t> await(const sigset_t& signals, int timeout_ms) {
  const timespec timeout{timeout_ms / 1000, timeout_ms % 1000 * 1'000'000L};
  siginfo_t info{};
  return sigtimedwait(&signals, &info, &timeout) > 0 ? std::optional(info) : std::nullopt;
}

[[noreturn]] void stand_by(int socket) {
  // Under kernscope's name, `pkill kernscope` would look like a signal to the whole group.
  constexpr std::string_view name = "bystander";
  const std::size_t length = read_small_file("/proc/self/cmdline").size();
  std::memset(program_invocation_name, 0, length);
  if (length > name.size()) name.copy(program_invocation_name, name.size());
  prctl(PR_SET_NAME, name.data());
  release_inherited_descriptors();
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);

  for (int signal = 0; read(socket, &signal, sizeof signal) > 0;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    // Schedulers signal the processes of a job one after another.
    const bool received = await(asked, 30).has_value();
    send(socket, &received, sizeof received, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

std::string signal_name(int signal) {
  constexpr const char* names[] = {"HUP",  "INT",    "QUIT", "ILL",  "TRAP", "ABRT", "BUS",
                                   "FPE",  "KILL",   "USR1", "SEGV", "USR2", "PIPE", "ALRM",
                                   "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN",
                                   "TTOU", "URG",    "XCPU", "XFSZ"};
  if (signal < 1 || signal > std::ssize(names)) return fmt::format("signal {}", signal);
  return std::string("SIG") + names[signal - 1];
}

SignalInbox::SignalInbox() {
  const sigset_t signals = fetched_signals();
  sigprocmask(SIG_BLOCK, &signals, &previous_mask_);
  // Where SIGCHLD is ignored, the program's exit code would be thrown away.
  const struct sigaction by_default {};
  sigaction(SIGCHLD, &by_default, &previous_child_action_);
}

SignalInbox::~SignalInbox() {
  // Those still waiting were meant for the program, and must not end kernscope before its report.
  while (fetch(0)) {
  }
  restore();
}

std::optional<siginfo_t> SignalInbox::fetch(int timeout_ms) const {
  return await(fetched_signals(), timeout_ms);
}

void SignalInbox::restore() const {
  sigaction(SIGCHLD, &previous_child_action_, nullptr);
  sigprocmask(SIG_SETMASK, &previous_mask_, nullptr);
}

Bystander::Bystander() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  pid_ = fork();
  if (pid_ != 0) return;
  socket_ = Descriptor();
  stand_by(far_end.get());
}

Bystander::~Bystander() {
  // Its pid may have been reaped and reused, so it is told to go by closing the socket.
  socket_ = Descriptor();
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
}

bool Bystander::also_received(int signal) const {
  bool received = false;
  pollfd answer{socket_.get(), POLLIN, 0};
  return pid_ > 0 && send(socket_.get(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         poll(&answer, 1, 5000) > 0 && read(socket_.get(), &received, sizeof received) > 0 &&
         received;
}

}  // namespace kernscope::record
