// `nvtx NAME [NUMBER] [THREADS]` uses the real NVTX headers, and no GPU.

#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

long number = 0, thread_count = 1;

nvtxEventAttributes_t named(const char* name) {
  nvtxEventAttributes_t attributes{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  return attributes;
}

void texts() {
  nvtxRangePushA("narrow");
  nvtxRangePushW(L"wide \u00e9\u4e16\U0001F600");
  nvtxEventAttributes_t registered = named(nullptr);
  registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  registered.message.registered = nvtxDomainRegisterStringW(nullptr, L"registered");
  nvtxRangePushEx(&registered);
  nvtxRangePushA("bad \xff\xe2");
  nvtxRangePushA(nullptr);
  nvtxRangePushEx(nullptr);
  nvtxRangePushA((std::string(100'000, 'x') + "y").c_str());
  char reused[] = "step 007";
  nvtxRangePushA(reused);
  reused[7] = '8';
  nvtxRangePushA(reused);
  while (nvtxRangePop() > 0) {
  }
}

void payloads() {
  const auto mark = [](const char* name, int type, auto set) {
    nvtxEventAttributes_t attributes = named(name);
    attributes.payloadType = type;
    set(attributes.payload);
    nvtxMarkEx(&attributes);
  };
  mark("int32", NVTX_PAYLOAD_TYPE_INT32, [](auto& payload) { payload.iValue = -5; });
  mark("uint32", NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, [](auto& payload) { payload.uiValue = ~0U; });
  mark("int64", NVTX_PAYLOAD_TYPE_INT64, [](auto& payload) { payload.llValue = (1LL << 53) + 1; });
  mark("float", NVTX_PAYLOAD_TYPE_FLOAT, [](auto& payload) { payload.fValue = 0.5F; });
  mark("double", NVTX_PAYLOAD_TYPE_DOUBLE, [](auto& payload) { payload.dValue = -2.25; });
  nvtxMarkW(L"none");
  nvtxEventAttributes_t range = named("level");
  range.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
  range.payload.ullValue = 12;
  nvtxRangePushEx(&range);
  nvtxRangePop();
}

// The two domains' ranges overlap without nesting. It prints what each push and pop returns.
void domains() {
  const nvtxEventAttributes_t inner = named("in library"), plain = named("in default");
  std::printf("%d", nvtxRangePushA("outer"));
  std::printf(" %d", nvtxDomainRangePushEx(nvtxDomainCreateA("library"), &inner));
  std::printf(" %d", nvtxDomainRangePushEx(nullptr, &plain));
  std::printf(" %d", nvtxRangePop());
  std::printf(" %d", nvtxRangePop());
  usleep(1000);
  std::printf(" %d", nvtxDomainRangePop(nvtxDomainCreateW(L"library")));
  std::printf(" %d", nvtxRangePop() < 0 ? -1 : 0);
}

void across_threads() {
  nvtxNameOsThreadA(gettid(), "main");
  const nvtxRangeId_t forwards = nvtxRangeStartA("forwards");
  nvtxRangeId_t backwards = 0;
  std::thread([&] {
    nvtxNameOsThreadW(gettid(), L"helper");
    nvtxRangeEnd(forwards);
    backwards = nvtxRangeStartW(L"backwards");
    nvtxRangePushA("left by its thread");
  }).join();
  nvtxRangeEnd(backwards);
  nvtxRangeStartA("never ended");
}

// Prints bounds on the range's start and end, in Unix time.
void timed() {
  const auto print_now = [] {
    std::printf("%ld ", std::chrono::system_clock::now().time_since_epoch().count());
  };
  nvtxMarkA("warm");
  print_now();
  nvtxRangePushA("sleep");
  print_now();
  usleep(200'000);
  print_now();
  nvtxRangePop();
  print_now();
}

// Prints the time before and after each push and pop. Their pauses lie on both sides of every size
// of record, and they fill several chunks of the spool.
void paced() {
  std::vector<long> times;
  const auto note_time = [&] {
    times.push_back(std::chrono::system_clock::now().time_since_epoch().count());
  };
  for (int edge = 0; edge < 40'000; ++edge) {
    if (edge % 999 == 0) usleep(1 << (edge / 999 % 15));
    note_time();
    if (edge % 2 == 0) {
      nvtxEventAttributes_t range = named("paced");
      range.payloadType = edge % 14 == 0 ? NVTX_PAYLOAD_TYPE_INT64 : NVTX_PAYLOAD_UNKNOWN;
      nvtxRangePushEx(&range);
    } else {
      nvtxRangePop();
    }
  }
  note_time();
  for (const long time : times) std::printf("%ld ", time);
}

void forks() {
  nvtxRangePushA("parent");
  if (fork() == 0) {
    nvtxRangePushA("child");
    nvtxRangePop();
    nvtxRangePop();
    _exit(0);
  }
  wait(nullptr);
  nvtxRangePop();
}

// The child is recording when its parent exits, and goes on afterwards.
void orphan() {
  int ends[2];
  if (pipe(ends) != 0) _exit(1);
  if (fork() == 0) {
    nvtxRangePushA("outlives");
    close(ends[1]);
    usleep(300'000);
    nvtxRangePop();
    _exit(0);
  }
  close(ends[1]);
  if (char byte = 0; read(ends[0], &byte, 1) != 0) _exit(1);
}

void closes_descriptors() {
  nvtxMarkA("before");
  for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
  clearenv();
  for (long mark = 0; mark < number; ++mark) nvtxMarkA("after");
}

template <typename Work>
void on_threads(Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (long index = 0; index < thread_count; ++index) threads.emplace_back(work);
}

// Prints the nanoseconds that a push and a pop took on each thread.
double ns_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

// Each thread prints what a range takes of the wall clock, and of its CPU time.
void many() {
  on_threads([] {
    nvtxMarkA("warm");
    const double start = ns_of(CLOCK_MONOTONIC), cpu_start = ns_of(CLOCK_THREAD_CPUTIME_ID);
    for (long range = 0; range < number; ++range) {
      nvtxRangePushA("relax edges");
      nvtxRangePop();
    }
    const double cpu = ns_of(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    const double wall = ns_of(CLOCK_MONOTONIC) - start;
    const auto ranges = static_cast<double>(number);
    std::printf("ns: %.1f %.1f\n", wall / ranges, cpu / ranges);
  });
}

void distinct() {
  for (long range = 0; range < number; ++range) {
    nvtxRangePushA(("vertex " + std::to_string(range) + " visited").c_str());
    nvtxRangePop();
  }
}

void deep() {
  for (long level = 0; level < number; ++level) nvtxRangePushA("level");
  for (long level = 0; level < number; ++level) nvtxRangePop();
}

const struct {
  std::string_view name;
  void (*run)();
} programs[] = {{"texts", texts},
                {"payloads", payloads},
                {"domains", domains},
                {"across-threads", across_threads},
                {"timed", timed},
                {"paced", paced},
                {"forks", forks},
                {"orphan", orphan},
                {"closes-descriptors", closes_descriptors},
                {"many", many},
                {"distinct", distinct},
                {"deep", deep}};

}  // namespace

int main(int count, char** arguments) {
  if (count > 2) number = std::atol(arguments[2]);
  if (count > 3) thread_count = std::atol(arguments[3]);
  for (const auto& program : programs) {
    if (count > 1 && program.name == arguments[1]) return program.run(), 0;
  }
  std::fputs("no such program\n", stderr);
  return 64;
}
