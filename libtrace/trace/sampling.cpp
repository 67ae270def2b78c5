#include "trace/sampling.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "trace/python_stack.hpp"
#include "trace/spool_file.hpp"
#include "trace/thread_state.hpp"
#include "trace/unwinder.hpp"
#include "trace/user_ticks.hpp"

extern "C" void* __libc_stack_end;  // NOLINT: glibc's name.

namespace kernscope::trace {
namespace {

constexpr std::size_t mailbox_bytes = sizeof(spool::Mailbox) + spool::Mailbox::max_stack_bytes;

// All that lies between a stack pointer in these bounds and their end is mapped.
void find_stack(spool::Mailbox& mailbox) {
  if (syscall(SYS_gettid) == getpid()) {
    // The kernel keeps more than this free of other mappings. glibc would read /proc to tell.
    constexpr rlim_t surely_reserved = 64 << 20;
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    mailbox.stack_end = reinterpret_cast<std::uintptr_t>(__libc_stack_end);
    mailbox.stack_start = mailbox.stack_end - std::min(limit.rlim_cur, surely_reserved);
    return;
  }
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* start = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  mailbox.stack_start = reinterpret_cast<std::uintptr_t>(start);
  mailbox.stack_end = mailbox.stack_start + size;
}

// For Yama. A process can name only one reader, and MPI needs its own choice to stand.
void name_reader_once(const spool::Session& shared) {
  static constinit std::atomic<pid_t> named_for{0};
  if (shared.reader != 0 && named_for.exchange(getpid()) != getpid()) {
    prctl(PR_SET_PTRACER, shared.reader);
  }
}

// With both ends of the FIFO open and no waiting, the write can neither block nor raise SIGPIPE.
bool announce(const spool::Session& shared, spool::Mailbox& mailbox) {
  const int fifo = open_in_spool(spool::announcement_file, O_NONBLOCK);
  if (fifo < 0) return false;
  name_reader_once(shared);
  mailbox.key = spool::read_tick(shared.ticks_are_tsc);
  const spool::Announcement announcement{getpid(), static_cast<std::int32_t>(syscall(SYS_gettid)),
                                         reinterpret_cast<std::uintptr_t>(&mailbox), mailbox.key};
  const bool written = write(fifo, &announcement, sizeof announcement) > 0;
  close(fifo);
  return written;
}

void offer(const spool::Session& shared, spool::Mailbox& mailbox) {
  if (announce(shared, mailbox) && shared.sample_by_timer) start_user_ticks(shared, mailbox);
}

}  // namespace

constinit thread_local spool::Mailbox* detail::mailbox __attribute__((tls_model("initial-exec"))) =
    nullptr;
constinit thread_local bool detail::tried_sampling __attribute__((tls_model("initial-exec"))) =
    false;

void start_sampling() {
  const Unnoticed unnoticed;
  const Busy busy;
  detail::tried_sampling = true;
  const spool::Session* shared = session();
  if (shared == nullptr || !shared->sample_stacks || shared->closed) return;
  auto* mailbox = static_cast<spool::Mailbox*>(map_zeros(mailbox_bytes));
  if (mailbox == nullptr) return;
  find_stack(*mailbox);
  mailbox->pthread = pthread_self();
  mailbox->module_era = reinterpret_cast<std::uintptr_t>(&module_era);
  describe_python(*mailbox);
  detail::mailbox = mailbox;
  watch_for_thread_end();
  offer(*shared, *mailbox);
}

void stop_sampling() {
  detail::tried_sampling = true;
  stop_user_ticks();
  if (spool::Mailbox* mailbox = std::exchange(detail::mailbox, nullptr)) {
    unmap(mailbox, mailbox_bytes);
  }
}

void restart_sampling_after_fork(bool can_use_cuda) {
  forget_user_ticks_after_fork();
  if (detail::mailbox == nullptr || !can_use_cuda) return;
  const Busy busy;
  detail::mailbox->used_ns = 0;
  if (const spool::Session* shared = session(); !shared->closed) offer(*shared, *detail::mailbox);
}

}  // namespace kernscope::trace
