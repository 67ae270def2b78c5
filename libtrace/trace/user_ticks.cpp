#include "trace/user_ticks.hpp"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "trace/guest.hpp"
#include "trace/raw_calls.hpp"
#include "trace/sandbox.hpp"

#if defined(__x86_64__)

// Debuggers and unwinders know the return from a signal by exactly these instructions.
asm(".pushsection .text\n nop\n"
    "kernscope_return_from_signal: movq $15, %rax\n syscall\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) void kernscope_return_from_signal();

namespace kernscope::trace {
namespace {

constexpr int tick_signal = 32;
constexpr long period_ns = spool::timer_period_ns;
// On its way to an exec, a child may reset every signal by system call, as Chromium's do.
constexpr long wait_after_fork_ns = 100'000'000;
// The program's own handlers may come to run on it too. Only the pages in use take memory.
constexpr std::size_t signal_stack_bytes = 1 << 20, guard_bytes = 4096;

// The kernel's struct. glibc's functions refuse this signal.
struct Action {
  void (*handler)(int, siginfo_t*, void*);
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};

struct Ticks {
  spool::Mailbox* mailbox;
  std::atomic<int>* timer;  // Its place in `timers`.
  long thread;
  char* signal_stack;
};

constinit thread_local Ticks ticks __attribute__((tls_model("initial-exec"))){};
constinit std::atomic<int> timers[64];  // Each is the kernel's id plus 1, or 0.
constinit std::atomic<bool> tried_signal{false}, gave_signal_back{false};
constinit std::atomic<pid_t> signal_owner{0};
constinit long first_wait_ns = period_ns;
constinit Action earlier_action{};
constinit const spool::Session* shared = nullptr;
constinit decltype(&::pthread_cancel) next_cancel = nullptr;
constinit decltype(&::sigaltstack) next_sigaltstack = nullptr;

void set_action(const Action* action, Action* earlier) {
  enter_kernel(SYS_rt_sigaction, tick_signal, reinterpret_cast<long>(action),
               reinterpret_cast<long>(earlier), sizeof action->mask);
}

void delete_timer(std::atomic<int>& timer) {
  if (const int id = timer.exchange(0) - 1; id >= 0) syscall(SYS_timer_delete, id);
}

// A child that no fork handler has seen has its parent's variables, but not its timers.
bool owns_timer() {
  return ticks.timer != nullptr && !must_keep_still() && ticks.thread == syscall(SYS_gettid);
}

// 0 stops it.
void fire_after(long ns) {
  const itimerspec period{{0, period_ns}, {0, ns}};
  if (const int id = *ticks.timer - 1; id >= 0) syscall(SYS_timer_settime, id, 0, &period, nullptr);
}

void fill(spool::Mailbox& mailbox, const mcontext_t& context, spool::Tick now) {
  const auto value = [&](int which) { return static_cast<std::uint64_t>(context.gregs[which]); };
  std::uint64_t from = value(REG_RSP);
  const bool on_own_stack = from >= mailbox.stack_start && from < mailbox.stack_end;
  std::size_t bytes =
      on_own_stack ? std::min(mailbox.stack_end - from, spool::Mailbox::max_stack_bytes) : 0;
  ++mailbox.version;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  mailbox.tick = now;
  mailbox.registers = {value(REG_RIP), from, value(REG_RBP)};
  mailbox.stack_bytes = static_cast<std::uint32_t>(bytes);
  void* to = &mailbox + 1;
  // A sanitizer's memcpy would object to reading between variables.
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
  ++mailbox.version;
}

void on_signal(int /*signal*/, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const Busy busy;
  if (info->si_code != SI_TIMER) {
    // It was meant for glibc, and gets there once this handler has returned.
    end_all_ticks();
    set_action(&earlier_action, nullptr);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), tick_signal);
  } else if (shared->closed) {
    end_all_ticks();
  } else if (spool::Mailbox* mailbox = ticks.mailbox) {
    timespec used{};
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    mailbox->used_ns = used.tv_sec * 1'000'000'000 + used.tv_nsec;
    const spool::Tick now = spool::read_tick(shared->ticks_are_tsc);
    if (now >= mailbox->sample_from) {
      fill(*mailbox, static_cast<ucontext_t*>(context)->uc_mcontext, now);
    }
  }
  errno = saved_errno;
}

// Unless it was preloaded, this library does not see the calls that it must.
bool sees_calls() {
  Dl_info own{}, found{};
  return dladdr(&earlier_action, &own) != 0 &&
         dladdr(dlsym(RTLD_DEFAULT, "pthread_cancel"), &found) != 0 &&
         own.dli_fbase == found.dli_fbase;
}

bool take_signal(const spool::Session& session) {
  // The first to ask is the thread that loads the library.
  if (tried_signal.exchange(true)) return shared != nullptr && !gave_signal_back;
  if (gave_signal_back || !sees_calls()) return false;
  constexpr unsigned long has_restorer = 0x04000000;
  const Action action{on_signal, SA_SIGINFO | SA_ONSTACK | SA_RESTART | has_restorer,
                      kernscope_return_from_signal, ~std::uint64_t{0}};
  shared = &session;
  signal_owner = getpid();
  set_action(&action, &earlier_action);
  return true;
}

bool is_blocked() {
  std::uint64_t mask = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
  return (mask >> (tick_signal - 1) & 1) != 0;
}

stack_t present_signal_stack() {
  stack_t stack{.ss_flags = SS_DISABLE};
  syscall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

// The thread's own stack may have no room for a signal.
void provide_signal_stack() {
  if ((present_signal_stack().ss_flags & SS_DISABLE) == 0 || ticks.signal_stack != nullptr) return;
  ticks.signal_stack = static_cast<char*>(map_zeros(guard_bytes + signal_stack_bytes));
  if (ticks.signal_stack == nullptr) return;
  mprotect(ticks.signal_stack, guard_bytes, PROT_NONE);
  const stack_t stack{ticks.signal_stack + guard_bytes, 0, signal_stack_bytes};
  syscall(SYS_sigaltstack, &stack, nullptr);
}

// One of the program's may be too small, or be a variable that will go out of scope.
void run_if_signal_stack_serves() {
  constexpr unsigned long least_frame_bytes = 4096, kernels_frame_bytes = 51;  // AT_MINSIGSTKSZ
  const stack_t stack = present_signal_stack();
  const auto start = reinterpret_cast<std::uintptr_t>(stack.ss_sp);
  const bool is_local = start >= ticks.mailbox->stack_start && start < ticks.mailbox->stack_end;
  const std::size_t needed = 2 * std::max(getauxval(kernels_frame_bytes), least_frame_bytes);
  if ((stack.ss_flags & ~SS_ONSTACK) == 0 && stack.ss_size >= needed && !is_local) {
    fire_after(first_wait_ns);
  }
}

std::atomic<int>* create_timer(long thread) {
  constexpr clockid_t own_user_time = -3;  // Thread 0, CPUCLOCK_PERTHREAD_MASK | CPUCLOCK_VIRT.
  sigevent event{};
  event.sigev_signo = tick_signal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = static_cast<pid_t>(thread);
  int id = 0;
  if (syscall(SYS_timer_create, own_user_time, &event, &id) != 0) return nullptr;
  for (std::atomic<int>& timer : timers) {
    if (int none = 0; timer.compare_exchange_strong(none, id + 1)) return &timer;
  }
  syscall(SYS_timer_delete, id);
  return nullptr;
}

}  // namespace

void prepare_tick_hooks() {
  prepare_raw_call_hook();
  find_next(next_cancel, "pthread_cancel");
  find_next(next_sigaltstack, "sigaltstack");
}

void start_user_ticks(const spool::Session& session, spool::Mailbox& mailbox) {
  if (!take_signal(session) || is_blocked()) return;
  ticks.mailbox = &mailbox;
  ticks.thread = syscall(SYS_gettid);
  ticks.timer = create_timer(ticks.thread);
  if (ticks.timer == nullptr) return;
  if (gave_signal_back) return delete_timer(*ticks.timer);
  provide_signal_stack();
  run_if_signal_stack_serves();
}

void stop_user_ticks() {
  if (owns_timer()) delete_timer(*ticks.timer);
  char* own_stack = std::exchange(ticks, {}).signal_stack;
  if (own_stack == nullptr) return;
  const stack_t none{.ss_flags = SS_DISABLE};
  if (present_signal_stack().ss_sp != own_stack + guard_bytes ||
      syscall(SYS_sigaltstack, &none, nullptr) == 0) {
    unmap(own_stack, guard_bytes + signal_stack_bytes);
  }
}

void end_all_ticks() {
  gave_signal_back = true;
  for (std::atomic<int>& timer : timers) delete_timer(timer);
}

void before_raw_action(int signal) {
  if (signal != tick_signal || must_keep_still()) return;
  const Unnoticed unnoticed;
  // The child of a vfork has no timers, and shares these variables with its parent.
  if (signal_owner != getpid()) return;
  end_all_ticks();
  Action present{};
  set_action(nullptr, &present);
  if (present.handler == on_signal) set_action(&earlier_action, nullptr);
}

// The mask is not read, since unwinders make this call to learn whether an address can be.
void before_raw_mask(int how) {
  const Unnoticed unnoticed;
  if ((how == SIG_BLOCK || how == SIG_SETMASK) && owns_timer()) {
    delete_timer(*std::exchange(ticks.timer, nullptr));
  }
}

void forget_user_ticks_after_fork() {
  for (std::atomic<int>& timer : timers) timer = 0;
  ticks.timer = nullptr;
  if (!must_keep_still()) signal_owner = getpid();
  first_wait_ns = wait_after_fork_ns;
}

}  // namespace kernscope::trace

using namespace kernscope::trace;

KERNSCOPE_EXPORT int sigaltstack(const stack_t* stack, stack_t* earlier) noexcept {
  const bool concerns_ticks = stack != nullptr && owns_timer();
  if (concerns_ticks) fire_after(0);
  const int result = next_sigaltstack != nullptr
                         ? next_sigaltstack(stack, earlier)
                         : static_cast<int>(syscall(SYS_sigaltstack, stack, earlier));
  const int saved_errno = errno;
  if (concerns_ticks) run_if_signal_stack_serves();
  errno = saved_errno;
  return result;
}

// glibc needs its signal now. Since 2.34 it installs its handler here, and before that at start-up.
KERNSCOPE_EXPORT int pthread_cancel(pthread_t thread) {
  if (next_cancel == nullptr) prepare_tick_hooks();
  end_all_ticks();
  const bool had_handler = reinterpret_cast<std::uintptr_t>(earlier_action.handler) > 1;
  if (had_handler) set_action(&earlier_action, nullptr);
  return next_cancel(thread);
}

#else

namespace kernscope::trace {

void prepare_tick_hooks() {}
void start_user_ticks(const spool::Session& /*session*/, spool::Mailbox& /*mailbox*/) {}
void stop_user_ticks() {}
void end_all_ticks() {}
void forget_user_ticks_after_fork() {}

}  // namespace kernscope::trace

#endif
