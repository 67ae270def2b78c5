// Picks a function while it is being linked, as libraries do that ask the kernel for AMX.
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

namespace {

int with_answers() {
  return 3;
}

int without_answers() {
  return 0;
}

int chosen() __attribute__((ifunc("choose")));

}  // namespace

extern "C" __attribute__((visibility("hidden"))) decltype(&with_answers) choose() {
  timespec time{};
  timeval day{};
  const long mask = 0;
  const bool answered = syscall(SYS_getpid) > 0 && syscall(SYS_close, -1) == -1 &&
                        syscall(SYS_rt_sigprocmask, 0, &mask, nullptr, sizeof mask) == 0 &&
                        clock_gettime(CLOCK_MONOTONIC, &time) == 0 &&
                        gettimeofday(&day, nullptr) == 0 && timespec_get(&time, TIME_UTC) != 0;
  return answered ? with_answers : without_answers;
}

int runtime_version() {
  return chosen();
}
