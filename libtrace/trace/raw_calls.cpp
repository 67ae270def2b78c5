// Some programs make the system calls for signals and seccomp themselves, to reach what glibc
// withholds. When this library is preloaded it stands in for syscall(), and gets out of their way
// in time.
#include "trace/raw_calls.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include "trace/guest.hpp"
#include "trace/sandbox.hpp"
#include "trace/user_ticks.hpp"

#if defined(__x86_64__)

namespace kernscope::trace {
namespace {

// Until then, no function of another library can be called.
bool is_relocated() {
  static const volatile void* const volatile self = &self;
  return self == &self;
}

// The next two are for the assembly below.

__attribute__((used)) constinit decltype(&enter_kernel) next_syscall asm("kernscope_next_syscall") =
    nullptr;

void before_call(int number, int first, const void* second) asm("kernscope_before_call");
__attribute__((used)) void before_call(int number, int first, const void* second) {
  if (number == SYS_rt_sigaction) before_raw_action(first);
  if (number == SYS_rt_sigprocmask && second != nullptr) before_raw_mask(first);
  watch_for_sandbox(number, first);
}

// It leaves the stack as it came. A compiler would write the last argument back to where a caller
// that passes fewer may keep a futex, and a clone must return on its new stack.
static_assert(SYS_rt_sigaction == 13 && SYS_rt_sigprocmask == 14 && SYS_prctl == 157 &&
              SYS_seccomp == 317);
asm(R"(
  .pushsection .text
  .globl syscall
  .type syscall, @function
syscall:
  .cfi_startproc
  endbr64
  cmpq $0, kernscope_next_syscall(%rip)
  je kernscope_enter_kernel
  .irp number, 13, 14, 157
  cmpl $\number, %edi
  je 2f
  .endr
  cmpl $317, %edi
  jne 1f
2:
  .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
  pushq %\register
  .cfi_adjust_cfa_offset 8
  .endr
  call kernscope_before_call
  .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
  popq %\register
  .cfi_adjust_cfa_offset -8
  .endr
1:
  jmp *kernscope_next_syscall(%rip)
  .cfi_endproc
  .size syscall, . - syscall
  .popsection
)");

}  // namespace

void prepare_raw_call_hook() {
  find_next(next_syscall, "syscall");
}

long enter_kernel(long number, long a, long b, long c, long d, long e, long f) {
  asm volatile("movq %4, %%r10\n movq %5, %%r8\n movq %6, %%r9\n syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "rm"(d), "rm"(e), "rm"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  constexpr long most_errors = 4095;
  if (number >= 0 || number < -most_errors) return number;
  if (is_relocated()) errno = static_cast<int>(-number);
  return -1;
}

}  // namespace kernscope::trace

#else

long kernscope::trace::enter_kernel(long number, long a, long b, long c, long d, long e, long f) {
  return syscall(number, a, b, c, d, e, f);
}

#endif
