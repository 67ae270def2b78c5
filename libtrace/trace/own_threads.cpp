#include "trace/own_threads.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "trace/guest.hpp"

namespace kernscope::trace {
namespace {

// A new thread has the name of the one that started it, which is the only trace of who did.
constexpr char own_name[] = "kernscope-cupti";
constexpr char threads_folder[] = "/proc/self/task";

using Path = char[64];

constinit Path own_threads[8]{};
constinit std::atomic<std::size_t> own_count{0};
constinit sigset_t programs_mask{};

bool has_own_name(const Path& thread) {
  char path[sizeof thread + 8], name[sizeof own_name] = "";
  std::snprintf(path, sizeof path, "%s/comm", thread);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool was_read = read(file, name, sizeof name - 1) > 0;
  close(file);
  return was_read && std::strcmp(name, own_name) == 0;
}

void list_own_threads() {
  DIR* folder = opendir(threads_folder);
  if (folder == nullptr) return;
  std::size_t count = 0;
  for (const dirent* entry; count < std::size(own_threads) && (entry = readdir(folder));) {
    Path& thread = own_threads[count];
    std::snprintf(thread, sizeof thread, "%s/%.20s", threads_folder, entry->d_name);
    if (entry->d_name[0] != '.' && has_own_name(thread)) ++count;
  }
  closedir(folder);
  own_count = count;
}

// This opens no descriptor, whose number the program might be counting on.
bool only_own_threads_remain() {
  char letter = 0;
  const bool main_has_left = readlink("/proc/self/exe", &letter, 1) < 0 && errno == ENOENT;
  struct stat folder {};
  if (!main_has_left || stat(threads_folder, &folder) != 0) return false;
  const auto own = std::count_if(own_threads, own_threads + own_count,
                                 [](const Path& thread) { return access(thread, F_OK) == 0; });
  // The folder has two links and one for each thread, and the main thread stays listed.
  return folder.st_nlink == static_cast<nlink_t>(own) + 3;
}

void* exit_as_last_thread(void* /*unused*/) {
  pthread_sigmask(SIG_SETMASK, &programs_mask, nullptr);
  std::exit(0);
}

}  // namespace

StartingOwnThreads::StartingOwnThreads() {
  pthread_sigmask(SIG_BLOCK, nullptr, &programs_mask);
  prctl(PR_GET_NAME, name_);
  prctl(PR_SET_NAME, own_name);
}

StartingOwnThreads::~StartingOwnThreads() {
  prctl(PR_SET_NAME, name_);
  list_own_threads();
}

void exit_if_only_own_threads_remain() {
  // From now on that thread counts as the program's, so there is no second.
  pthread_t thread{};
  if (only_own_threads_remain()) pthread_create(&thread, nullptr, exit_as_last_thread, nullptr);
}

}  // namespace kernscope::trace
