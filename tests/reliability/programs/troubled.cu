// `troubled NAME [WORD]` runs a program that ends badly, or has a habit that profilers trip over.

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <thread>

#include "../../programs/spin.cuh"

namespace {

constexpr int usual_exit_code = 5;

const char* word = "";
std::atomic<bool> is_asked_to_stop = false;
std::atomic<long> handled_signals = 0;

void mark(long number) {
  nvtxEventAttributes_t attributes{.version = NVTX_VERSION, .size = sizeof attributes};
  attributes.payloadType = NVTX_PAYLOAD_TYPE_INT64;
  attributes.payload.llValue = number;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = "beat";
  nvtxMarkEx(&attributes);
}

void work(int kernels) {
  for (int launch = 0; launch < kernels; ++launch) spin<<<1, 1>>>(20 * us);
  CHECK(cudaDeviceSynchronize());
}

void say(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

void stop_on_request() {
  std::signal(SIGUSR1, [](int) { is_asked_to_stop = true; });
}

// Five kernels finish, one hangs with another behind it, and two threads have ranges open.
void hang() {
  const std::string_view how = word;
  nvtxRangeStartA("request");
  std::atomic<bool> has_begun = false;
  std::thread([&] {
    nvtxNameOsThreadA(gettid(), "loader");
    nvtxRangePushA("load");
    for (has_begun = true;;) pause();
  }).detach();
  while (!has_begun) usleep(100);
  nvtxRangePushA("epoch");
  nvtxRangePushA("closed"), nvtxRangePop();
  nvtxRangePushA("step 7");
  work(5);
  spin<1><<<1, 1>>>(100'000 * ms);  // Hangs.
  spin<2><<<1, 1>>>(us);
  if (how == "segv") *static_cast<volatile int*>(dlsym(RTLD_DEFAULT, "no such symbol")) = 1;
  if (how == "abort") std::abort();
  if (how == "_exit") _exit(usual_exit_code);
  if (how == "exit") std::exit(usual_exit_code);
  if (how == "exec") execl("/bin/sh", "sh", "-c", "exit 5", nullptr);
  cudaDeviceSynchronize();  // Waits.
}

// Keeps its pid and the number of finished beats in the file WORD, until it gets SIGUSR1. A thread
// for each beat makes the spool turn over as in a far busier program.
void beat() {
  stop_on_request();
  const int file = open(word, O_WRONLY | O_CREAT, 0600);
  nvtxRangePushA("whole run");
  for (long progress[2] = {getpid(), 0}; !is_asked_to_stop; ++progress[1]) {
    if (pwrite(file, progress, sizeof progress, 0) < 0) std::exit(3);
    std::thread(mark, progress[1]).join();
    work(1);
    usleep(1500);
  }
  nvtxRangePop();
}

// Kernels of 40 ms follow one another without a pause, so every flush finds one running.
void never_idle() {
  for (int launch = 0; launch < 1000; ++launch) {
    spin<<<1, 1>>>(40 * ms);
    usleep(launch < 5 ? 0 : 39'000);
  }
}

// One stream hangs, and the other runs many kernels to their end.
void two_streams() {
  cudaStream_t stuck = nullptr, busy = nullptr;
  CHECK(cudaStreamCreate(&stuck));
  CHECK(cudaStreamCreate(&busy));
  spin<1><<<1, 1, 0, stuck>>>(100'000 * ms);
  for (int launch = 0; launch < 50'000; ++launch) spin<<<1, 1, 0, busy>>>(0);
  CHECK(cudaStreamSynchronize(busy));
  raise(SIGKILL);
}

// WORD marks, once SIGUSR1 has come.
void marks_on_request() {
  stop_on_request();
  mark(-1);
  while (!is_asked_to_stop) usleep(1000);
  for (long number = 0; number < std::atol(word); ++number) mark(number);
  say("done");
}

void marks() {
  for (long number = 0; number < std::atol(word); ++number) mark(number);
}

void in_child(void (*action)()) {
  if (fork() == 0) action(), std::exit(0);
  int status = 0;
  if (wait(&status) < 0 || status != 0) std::exit(3);
}

// Forks while another thread records without a pause, and so may hold any lock.
void forks() {
  work(1);
  nvtxInitialize(nullptr);  // A child that is forked in the middle of this hangs, profiled or not.
  std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested())
      std::thread([] { nvtxRangePushA("busy"), nvtxRangePop(); }).join();
  });
  for (int round = 0; round < 10; ++round) {
    in_child([] { mark(0); });
    in_child([] { mark(0), _exit(0); });
    in_child([] { mark(0), execl("/bin/true", "true", nullptr); });
    if (std::system("exit 0") != 0) std::exit(3);
  }
  work(1);
}

void starts_nvtx() {
  const std::size_t before = mallinfo2().uordblks;
  nvtxInitialize(nullptr);
  say(mallinfo2().uordblks == before ? "no allocation" : "allocation");
  mark(0);
}

void become_daemon() {
  int ends[2];
  if (pipe(ends) != 0) std::exit(3);
  if (fork() == 0) {
    if (daemon(0, 0) != 0) std::exit(3);
    mark(0);
    closefrom(STDERR_FILENO + 1);
    usleep(100'000);
    work(3);
    std::exit(0);
  }
  close(ends[1]);
  if (read(ends[0], ends, 1) != 0) std::exit(3);
}

// Its own file takes the numbers of all that it has closed, standard error among them.
void closes_descriptors() {
  work(1);
  closefrom(0);
  const int file = open(word, O_WRONLY | O_CREAT | O_APPEND, 0600);
  for (int copy = 0; copy < 30; ++copy) std::ignore = dup(file);
  for (long number = 0; number < 100'000; ++number) mark(number);
  work(1);
  if (write(file, "mine", 4) != 4) std::exit(3);
}

void short_lived_threads() {
  for (long batch = 0; batch < 100; ++batch) {
    std::jthread threads[10];
    for (std::jthread& thread : threads) thread = std::jthread([] { mark(0), work(1); });
  }
}

// WORD is a library that launches a kernel. The injected library is opened and closed as well.
void unloads() {
  for (int round = 0; round < 5; ++round) {
    void* plugin = dlopen(word, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(plugin, "launch_kernel"))();
    CHECK(cudaDeviceSynchronize());
    dlclose(plugin);
    if (const char* tool = std::getenv("NVTX_INJECTION64_PATH")) dlclose(dlopen(tool, RTLD_NOW));
    mark(round);
  }
}

void reads_clocks_in_handler() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) {
    timespec now;
    timeval day;
    if (clock_gettime(CLOCK_MONOTONIC, &now) + gettimeofday(&day, nullptr) != 0) std::abort();
    ++handled_signals;
  };
  sigaction(SIGALRM, &action, nullptr);
  const itimerval often{{0, 50}, {0, 50}};
  setitimer(ITIMER_REAL, &often, nullptr);
  for (long number = 0; number < 2000; ++number) {
    mark(number);
    spin<<<1, 1>>>(us);
    for (int range = 0; range < 20; ++range) nvtxRangePushA("short"), nvtxRangePop();
    std::free(std::calloc(1, 100'000));
  }
  CHECK(cudaDeviceSynchronize());
  if (handled_signals == 0) std::exit(3);
}

const struct {
  std::string_view name;
  void (*run)();
} programs[] = {
    {"hang", hang},
    {"beat", beat},
    {"never-idle", never_idle},
    {"two-streams", two_streams},
    {"marks", marks},
    {"marks-on-request", marks_on_request},
    {"plain", [] { mark(0), work(3), say("result"); }},
    {"forks", forks},
    {"starts-nvtx", starts_nvtx},
    {"daemon", become_daemon},
    {"closes-descriptors", closes_descriptors},
    {"threads", short_lived_threads},
    {"unloads", unloads},
    {"handler", reads_clocks_in_handler},
};

}  // namespace

int main(int count, char** arguments) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  if (count > 2) word = arguments[2];
  for (const auto& program : programs) {
    if (count > 1 && program.name == arguments[1]) return program.run(), usual_exit_code;
  }
  std::fputs("no such program\n", stderr);
  return 64;
}
