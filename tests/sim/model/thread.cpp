#include "model/thread.hpp"

#include <csignal>
#include <thread>

namespace kernscope::sim {

constinit thread_local ThreadState this_thread;

void start_helper_thread(void (*run)()) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(run).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace kernscope::sim
