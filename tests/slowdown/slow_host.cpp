// `slow_host TIMERS COMMAND...` runs a command, and all that it starts, as on a slower machine.
// Each timer interrupts it every few microseconds, and Linux counts that as the command's own time.
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace {

bool add_timer(int index) {
  perf_event_attr timer{};
  timer.type = PERF_TYPE_SOFTWARE;
  timer.size = sizeof timer;
  timer.config = PERF_COUNT_SW_CPU_CLOCK;
  timer.inherit = 1;
  timer.sample_period = 12'000 + 1733 * index;  // Equal periods would share their interrupts.
  return syscall(SYS_perf_event_open, &timer, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) >= 0;
}

int fail(const char* what) {
  std::perror(what);
  return 127;
}

}  // namespace

int main(int count, char** words) {
  const int timers = count > 2 ? std::atoi(words[1]) : 0;
  if (timers < 1 || timers > 4) {
    std::fputs("usage: slow_host TIMERS COMMAND..., with 1 to 4 timers\n", stderr);
    return 2;
  }
  for (int index = 0; index < timers; ++index) {
    if (!add_timer(index)) return fail("slow_host: perf_event_open");
  }
  // The timers last as long as this process holds them.
  if (fork() == 0) {
    execvp(words[2], words + 2);
    _exit(fail(words[2]));
  }
  int status = 0;
  if (wait(&status) < 0) return fail("slow_host");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
