// Prints "ready", and then how many SIGTERMs came within half a second of the first.

#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace {
volatile std::sig_atomic_t count = 0;
}

int main() {
  std::signal(SIGTERM, [](int) { count = count + 1; });
  std::puts("ready");
  std::fflush(stdout);
  while (count == 0) usleep(1000);
  for (int step = 0; step < 50; ++step) usleep(10'000);
  std::printf("%d\n", count);
  return 42;
}
