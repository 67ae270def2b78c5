// Preloaded, it counts clock reads by thread and calling module, and lists them at exit: the noise
// that a search for the program's own timers has to see through.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <ctime>

namespace {

struct Site {
  const void* address;
  long thread;
  int clock;
  long reads;
};

constexpr int max_sites = 4096, sites_per_thread = 64, time_of_day = -1;
Site sites[max_sites];
std::atomic<int> site_count;
int (*real_clock_gettime)(clockid_t, timespec*) = nullptr;

// A hook may run inside malloc or before any constructor, so it takes no lock and no memory.
[[gnu::tls_model("initial-exec")]] thread_local Site* own_sites[sites_per_thread];

void count(const void* address, int clock) {
  for (Site*& site : own_sites) {
    if (site == nullptr) {
      if (site_count >= max_sites) return;
      const int index = site_count++;
      if (index >= max_sites) return;
      sites[index] = {address, syscall(SYS_gettid), clock, 0};
      site = &sites[index];
    }
    if (site->address != address || site->clock != clock) continue;
    ++site->reads;
    return;
  }
}

int read_clock(clockid_t clock, timespec* time) {
  if (real_clock_gettime != nullptr) return real_clock_gettime(clock, time);
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

[[gnu::constructor]] void find_real_clock() {
  real_clock_gettime =
      reinterpret_cast<decltype(real_clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
}

[[gnu::destructor]] void list_sites() {
  for (const Site& site : sites) {
    if (site.reads == 0) continue;
    Dl_info module{};
    dladdr(site.address, &module);
    dprintf(2, "clock reads %ld clock %d thread %s %s\n", site.reads, site.clock,
            site.thread == getpid() ? "main" : "other",
            module.dli_fname != nullptr ? module.dli_fname : "?");
  }
}

}  // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  count(__builtin_return_address(0), clock);
  return read_clock(clock, time);
}

extern "C" int gettimeofday(void* time, void* zone) {
  count(__builtin_return_address(0), time_of_day);
  return static_cast<int>(syscall(SYS_gettimeofday, time, zone));
}
