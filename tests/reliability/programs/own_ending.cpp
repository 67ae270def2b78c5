// Finishes 100 memsets, and then ends in the way that its argument names.

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

namespace {

void work() {
  void* memory = nullptr;
  if (cudaMalloc(&memory, 4096) != cudaSuccess) std::exit(3);
  for (int round = 0; round < 100; ++round) cudaMemsetAsync(memory, 0, 4096);
  if (cudaDeviceSynchronize() != cudaSuccess) std::exit(3);
}

void say(const std::string& text) {
  if (write(STDOUT_FILENO, text.data(), text.size()) < 0) std::exit(3);
}

void handle(void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(SIGTERM, &action, nullptr);
}

void handles_if_default() {
  struct sigaction earlier {};
  for (const int number : {SIGINT, SIGHUP, SIGABRT, SIGTERM}) {
    sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) say("taken ");
  }
  if (earlier.sa_handler == SIG_DFL) handle([](int) { say("handled"); });
  raise(SIGTERM);
}

void restores_by_each_function() {
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  for (const auto set : {signal, ssignal, sysv_signal, __sysv_signal, sigset}) {
    say(set(SIGTERM, SIG_IGN) == SIG_DFL && set(SIGTERM, SIG_DFL) == SIG_IGN ? "+" : "-");
  }
  pthread_sigqueue(pthread_self(), SIGTERM, {});  // Unlike raise, kernscope does not see this.
}

void ends_by(void (*handler)(int), int flags = 0) {
  handle(handler, flags);
  raise(SIGTERM);
}

void leaves_main() {
  std::atexit([] { std::printf("exit handler"); });
  pthread_exit(nullptr);
}

// It outlasts several flushes, and blocks all signals as a profiler's thread does.
void leaves_a_worker() {
  std::thread([] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    usleep(1'100'000);
    std::printf("worker, ");
  }).detach();
  leaves_main();
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, void (*)()> endings = {
      {"if-default", handles_if_default},
      {"each-function", restores_by_each_function},
      {"signal-raise", [] { ends_by([](int number) { signal(number, SIG_DFL), raise(number); }); }},
      {"sigaction-kill",
       [] { ends_by([](int number) { handle(SIG_DFL), kill(getpid(), number); }); }},
      {"once-raise", [] { ends_by([](int number) { raise(number); }, SA_RESETHAND); }},
      {"once-kill", [] { ends_by([](int number) { kill(getpid(), number); }, SA_RESETHAND); }},
      {"thread-kill", [] { std::thread([] { kill(getpid(), SIGTERM), say("ran on"); }).join(); }},
      {"leave-main", leaves_main},
      {"leave-worker", leaves_a_worker}};
  if (count != 2) return 2;
  work();
  endings.at(words[1])();
}
