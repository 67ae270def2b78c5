// Forks while another thread is in the middle of the first phase, which starts NVTX.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "kernscope/kernscope.h"

namespace {

enum class Stage { before, nvtx_is_starting, forked };

std::atomic<Stage> stage = Stage::before;

void phase(const char* name) {
  kernscope_phase_begin(name);
  kernscope_phase_end();
}

}  // namespace

// NVTX looks for a tool first. That holds its thread here until the fork is done.
extern "C" char* getenv(const char* name) noexcept {
  if (stage == Stage::before && std::strcmp(name, "NVTX_INJECTION64_PATH") == 0) {
    for (stage = Stage::nvtx_is_starting; stage != Stage::forked;) usleep(100);
  }
  return secure_getenv(name);
}

int main() {
  const std::jthread first(phase, "parent");
  while (stage == Stage::before) usleep(100);
  const pid_t child = fork();
  stage = Stage::forked;
  if (child == 0) {
    alarm(20);
    phase("child");
    _exit(0);
  }
  int status = -1;
  wait(&status);
  return status == 0 ? 5 : 3;
}
