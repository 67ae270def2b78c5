// `sandboxed strict|prctl|seccomp` forbids itself nearly every system call, on pain of death, and
// then does all that libtrace takes an interest in.
//
// `sandboxed lenient LIBRARY` has a filter that allows all, uses the GPU and is killed.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <vector>

namespace {

constexpr int exit_code = 5, cannot_sandbox = 77;

// For many of the kernel's ticks.
void compute() {
  for (volatile long left = 200'000'000; left > 0;) left = left - 1;
}

void say(std::string_view text) {
  if (write(STDOUT_FILENO, text.data(), text.size()) < 0) std::abort();
}

long install_filter(bool by_prctl, unsigned otherwise = SECCOMP_RET_KILL_PROCESS) {
  std::vector<sock_filter> rules{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned number : {SYS_write, SYS_exit_group, SYS_clock_gettime, SYS_rt_sigaction,
                                SYS_clone, SYS_set_robust_list, SYS_rt_sigprocmask, SYS_wait4}) {
    rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, otherwise));
  const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
  return by_prctl ? prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &filter)
                  : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter);
}

void read_clock() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
}

void use_gpu_and_die(const char* library) {
  read_clock();
  reinterpret_cast<void (*)()>(dlsym(dlopen(library, RTLD_NOW), "gpu_warm_up"))();
  if (fork() == 0) read_clock(), _exit(0);
  wait(nullptr);
  std::raise(SIGKILL);
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::string_view form = words[1];
  if (form == "strict") {
    if (syscall(SYS_prctl, PR_SET_SECCOMP, long{SECCOMP_MODE_STRICT}) != 0) return cannot_sandbox;
    compute();
    say("done\n");
    syscall(SYS_exit, exit_code);
  }
  if (form == "lenient") {
    if (install_filter(false, SECCOMP_RET_ALLOW) != 0) return cannot_sandbox;
    use_gpu_and_die(words[2]);
  }
  if (install_filter(form == "prctl") != 0) return cannot_sandbox;
  read_clock();
  std::signal(SIGINT, SIG_DFL);
  compute();
  if (fork() == 0) _exit(0);
  int status = -1;
  say(wait(&status) > 0 && status == 0 ? "done\n" : "the child was killed\n");
  return exit_code;
}
