#include "record/samples/thread_status.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace kernscope::record {
namespace {

using model::Activity;

// The first argument of these is the descriptor.
constexpr long transfers[] = {SYS_read,    SYS_write,    SYS_readv,   SYS_writev,
                              SYS_pread64, SYS_pwrite64, SYS_preadv,  SYS_pwritev,
                              SYS_splice,  SYS_sendfile, SYS_preadv2, SYS_pwritev2};

Activity activity_of_call(long call, const std::uint64_t (&arguments)[2]) {
  switch (call) {
#if defined(SYS_select)
    case SYS_select:
#endif
    case SYS_pselect6: return arguments[0] == 0 ? Activity::sleep : Activity::pipe;
#if defined(SYS_poll)
    case SYS_poll:
#endif
    case SYS_ppoll: return arguments[1] == 0 ? Activity::sleep : Activity::pipe;
#if defined(SYS_epoll_wait)
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect: return Activity::pipe;
    case SYS_nanosleep:
    case SYS_clock_nanosleep: return Activity::sleep;
    case SYS_futex:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_flock: return Activity::lock;
    case SYS_wait4:
    case SYS_waitid: return Activity::worker;
    case SYS_openat:
    case SYS_close:
    case SYS_newfstatat:
    case SYS_getdents64:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_io_getevents: return Activity::file;
    default: return Activity::wait;
  }
}

}  // namespace

ThreadStatus::ThreadStatus(pid_t pid, pid_t thread)
    : folder_(fmt::format("/proc/{}/task/{}/", pid, thread)),
      call_file_(open((folder_ + "syscall").c_str(), O_RDONLY | O_CLOEXEC)) {}

// "running"; or the call's number, its six arguments unless that is -1, and two registers.
std::optional<ThreadStatus::Wait> ThreadStatus::wait() const {
  char text[256] = {};
  if (pread(call_file_.get(), text, sizeof text - 1, 0) <= 0 || text[0] == 'r') return std::nullopt;
  char* rest = text;
  const auto next = [&] { return std::strtoull(rest, &rest, 0); };
  Wait wait{.call = std::strtol(rest, &rest, 10)};
  for (std::size_t index = 0; wait.call >= 0 && index < 6; ++index) {
    const std::uint64_t argument = next();
    if (index < std::size(wait.arguments)) wait.arguments[index] = argument;
  }
  wait.stack = next();
  wait.instruction = next();
  return wait;
}

Activity ThreadStatus::activity_of(const Wait& wait) const {
  // Outside a system call, a thread waits for a page of a file, or has been stopped.
  if (wait.call < 0) return usage().state == 'D' ? Activity::file : Activity::wait;
  if (std::ranges::count(transfers, wait.call) == 0) {
    return activity_of_call(wait.call, wait.arguments);
  }
  // The link is not followed, as its file may be on a server that does not answer.
  char target[2] = {};
  const std::string link = fmt::format("{}fd/{}", folder_, static_cast<int>(wait.arguments[0]));
  if (readlink(link.c_str(), target, 1) != 1) return Activity::wait;
  return target[0] == '/' ? Activity::file : Activity::pipe;
}

model::Ns ThreadStatus::used() const {
  return std::strtoll(read_small_file(folder_ + "schedstat").c_str(), nullptr, 10);
}

ThreadStatus::Usage ThreadStatus::usage() const {
  constexpr int fields_between = 10;
  const std::string text = read_small_file(folder_ + "stat");
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  Usage usage;
  fields >> usage.state;
  std::string skipped;
  for (int field = 0; field < fields_between; ++field) fields >> skipped;
  fields >> usage.user >> usage.system;
  return usage;
}

}  // namespace kernscope::record
