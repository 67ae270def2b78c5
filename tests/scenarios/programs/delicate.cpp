// delicate LIBRARY FORM [SECONDS]: does what a careless sampler would upset, between bursts of
// computing. It exits with 1 at the first sign of harm. The library lets its threads call CUDA.

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/prctl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

void (*launch)(int) = nullptr;
char** arguments = nullptr;
volatile double sink = 0;
int readers_named = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "harmed: %s (%s)\n", what, std::strerror(errno));
  std::_Exit(1);
}

double cpu_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

__attribute__((noinline)) void compute(std::size_t steps) {
  for (std::size_t step = 0; step < steps; ++step) sink = sink + 1;
}

void compute_for(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) compute(100'000);
}

// Each returns whether its call ran its full course.
class Waits {
 public:
  Waits() {
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets_);
    sem_init(&semaphore_, 0, 0);
    sigemptyset(&none_);
    sigfillset(&all_);
  }

  bool wait(std::size_t which) {
    timespec brief{0, 1000};
    timeval short_time{0, 1};
    epoll_event event{};
    switch (which % 7) {
      case 0: return nanosleep(&brief, nullptr) == 0;
      case 1: return select(0, nullptr, nullptr, nullptr, &short_time) == 0;
      case 2: return ppoll(nullptr, 0, &brief, &none_) == 0;
      case 3: return sigtimedwait(&all_, nullptr, &brief) < 0 && errno == EAGAIN;
      case 4:
        clock_gettime(CLOCK_REALTIME, &brief);
        brief.tv_nsec = std::min(brief.tv_nsec + 5000, 999'999'999L);
        return sem_timedwait(&semaphore_, &brief) < 0 && errno == ETIMEDOUT;
      // A signal would cut this short, and it spends long in the kernel.
      case 5: return read(zeros_, buffer_.data(), buffer_.size()) == std::ssize(buffer_);
      default: break;
    }
    // These cannot wait for less than a millisecond.
    switch (which / 7 % 200) {
      case 0: return poll(nullptr, 0, 1) == 0;
      case 1: return epoll_wait(epoll_, &event, 1, 1) == 0;
      case 2:
        setsockopt(sockets_[0], SOL_SOCKET, SO_RCVTIMEO, &short_time, sizeof short_time);
        return read(sockets_[0], &event, 1) < 0 && errno == EAGAIN;
      default: return poll(nullptr, 0, 0) == 0;
    }
  }

 private:
  int epoll_ = epoll_create1(0), zeros_ = open("/dev/zero", O_RDONLY), sockets_[2] = {};
  sem_t semaphore_{};
  sigset_t none_{}, all_{};
  std::vector<char> buffer_ = std::vector<char>(1 << 20);
};

// One thread blocks every signal, so that one left pending would strike in ppoll or sigtimedwait.
void system_calls() {
  const std::chrono::duration<double> length(arguments[3] != nullptr ? std::stod(arguments[3]) : 1);
  std::atomic<long> calls = 0;
  const auto run = [&](bool blocks_signals) {
    sigset_t all;
    sigfillset(&all);
    if (blocks_signals) pthread_sigmask(SIG_BLOCK, &all, nullptr);
    launch(1);
    Waits waits;
    std::minstd_rand random(blocks_signals ? 1 : 2);
    for (const auto end = Clock::now() + length; Clock::now() < end; ++calls) {
      compute(random() % 20'000);
      expect(waits.wait(random()), "a system call");
    }
  };
  std::thread other(run, true);
  run(false);
  other.join();
  std::printf("%ld calls\n", calls.load());
}

// Its own profiler gets all of its signals, and no others come.
void own_timers() {
  static std::atomic<int> counts[NSIG];
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, [](int which) { ++counts[which]; });
  }
  const itimerval period{{0, 10'000}, {0, 10'000}};
  launch(1);
  setitimer(ITIMER_PROF, &period, nullptr);
  setitimer(ITIMER_VIRTUAL, &period, nullptr);
  // glibc drives this kind of timer by the signal that it also keeps for cancelling.
  sigevent by_thread{};
  by_thread.sigev_notify = SIGEV_THREAD;
  by_thread.sigev_notify_function = [](sigval) { ++counts[0]; };
  const itimerspec beat{{0, 10'000'000}, {0, 10'000'000}};
  timer_t timer{};
  timer_create(CLOCK_MONOTONIC, &by_thread, &timer);
  timer_settime(timer, 0, &beat, nullptr);
  while (counts[0] < 20 || counts[SIGPROF] < 20 || counts[SIGVTALRM] < 20) compute_for(0.01);
  for (int signal = 1; signal < NSIG; ++signal) {
    expect(signal == SIGPROF || signal == SIGVTALRM || counts[signal] == 0, "a stray signal");
  }
}

// Neither the thread's stack nor its signal stack has room for a signal.
void small_stacks() {
  const auto run = [](void*) -> void* {
    launch(1);
    compute(1);
    pthread_attr_t attributes;
    void* start = nullptr;
    std::size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &start, &size);
    [&]() __attribute__((noinline)) {
      const auto room = static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(start);
      *static_cast<volatile char*>(alloca(room - 512)) = 0;
      compute(60'000'000);
    }
    ();
    std::vector<char> memory(64 * 1024, 'x');
    const stack_t tiny{&memory[memory.size() - 2048], 0, 2048}, none{.ss_flags = SS_DISABLE};
    sigaltstack(&tiny, nullptr);
    compute_for(0.05);
    sigaltstack(&none, nullptr);
    expect(memory == std::vector<char>(memory.size(), 'x'), "a small signal stack");
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 * 1024);
  pthread_t thread{};
  expect(pthread_create(&thread, &attributes, run, nullptr) == 0, "a new thread");
  pthread_join(thread, nullptr);
}

void cancellation() {
  const auto run = [](void*) -> void* {
    launch(1);
    compute_for(0.05);
    pause();
    return nullptr;
  };
  launch(1);
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, nullptr, run, nullptr);
  compute_for(0.15);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  expect(result == PTHREAD_CANCELED, "pthread_cancel");
  compute_for(0.05);
}

// The child resets even glibc's signals. The new program has no libtrace, and so no handler.
void fork_and_exec() {
  const auto threads = std::filesystem::directory_iterator("/proc/self/task");
  expect(std::distance(begin(threads), end(threads)) == 1, "a second thread");
  for (int round = 0; round < 5; ++round) {
    int status = -1;
    if (fork() == 0) {
      const long by_default[4] = {};
      for (int signal = 1; signal < NSIG; ++signal) {
        syscall(SYS_rt_sigaction, signal, by_default, nullptr, sizeof(long));
      }
      compute_for(0.02);
      execle("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done", nullptr,
             arguments + 3);
    }
    compute_for(0.02);
    expect(wait(&status) > 0 && status == 0, "a child");
  }
  launch(1);
}

// It goes round glibc, first to block every signal and then to reset them all.
void raw_signals() {
  launch(1);
  compute_for(0.15);
  std::thread([] {
    launch(1);
    compute_for(0.05);
    const long all = -1, none = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, nullptr, sizeof all);
    compute_for(0.05);
    timespec moment{0, 1'000'000};
    expect(syscall(SYS_ppoll, nullptr, 0, &moment, &none, sizeof none) == 0, "ppoll");
  }).join();
  expect(syscall(SYS_rt_sigprocmask, SIG_BLOCK, 8, nullptr, 8) == -1 && errno == EFAULT, "a probe");
  // This thread has a timer until the signal is reset by another.
  std::thread([] {
    launch(1);
    std::thread([] {
      const long by_default[4] = {};
      for (int signal = 1; signal <= 32; ++signal) {
        syscall(SYS_rt_sigaction, signal, by_default, nullptr, sizeof(long));
      }
    }).join();
    compute_for(0.1);
  }).join();
}

// The last process to be named is the only one that may read this one, so MPI's choice must stand.
void own_reader() {
  launch(1);
  expect(std::exchange(readers_named, 0) == 1, "naming the collector");
  std::thread(launch, 1).join();
  expect(readers_named == 0, "the program's choice of a reader");
}

}  // namespace

extern "C" int prctl(int option, long first, long second, long third, long fourth) {
  readers_named += option == PR_SET_PTRACER ? 1 : 0;
  return static_cast<int>(syscall(SYS_prctl, option, first, second, third, fourth));
}

int main(int /*count*/, char** words) {
  arguments = words;
  launch = reinterpret_cast<void (*)(int)>(dlsym(dlopen(words[1], RTLD_NOW), "gpu_launch"));
  const std::map<std::string, void (*)()> forms = {
      {"system-calls", system_calls}, {"own-timers", own_timers}, {"small-stacks", small_stacks},
      {"cancellation", cancellation}, {"own-reader", own_reader}, {"fork-and-exec", fork_and_exec},
      {"raw-signals", raw_signals}};
  forms.at(words[2])();
}
