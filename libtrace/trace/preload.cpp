#include "trace/preload.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "trace/guest.hpp"
#include "trace/sandbox.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {
namespace {

constexpr std::int64_t patience_ns = 20'000'000'000;

pid_t root = 0;
spool::Session* root_session = nullptr;

// Runs `kernscope collect PID`, which detaches and prints the spool's folder.
bool spawn_collector(char* command, char (&folder)[PATH_MAX], bool with_library_path = true) {
  int ends[2];
  char** environment =
      environment_without("LD_PRELOAD", with_library_path ? "" : "LD_LIBRARY_PATH");
  if (environment == nullptr || pipe2(ends, O_CLOEXEC) != 0) return false;
  char verb[] = "collect", pid[16];
  std::snprintf(pid, sizeof pid, "%d", getpid());
  char* arguments[] = {command, verb, pid, nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, command, &actions, nullptr, arguments, environment);
  posix_spawn_file_actions_destroy(&actions);
  std::free(environment);
  close(ends[1]);

  ssize_t length = 0;
  int status = 0;
  if (error == 0) {
    length = TEMP_FAILURE_RETRY(read(ends[0], folder, sizeof folder - 1));
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  } else {
    warn_once("not recording: cannot start %s: %s", command, std::strerror(error));
  }
  close(ends[0]);
  // The loader gives these codes if the program's library path has, say, too old a libstdc++.
  const bool failed_to_load = WEXITSTATUS(status) == 1 || WEXITSTATUS(status) == 127;
  if (failed_to_load && with_library_path) return spawn_collector(command, folder, false);
  return length > 0;
}

void start_collector() {
  Dl_info self{};
  char library[PATH_MAX];
  if (dladdr(&root, &self) == 0 || realpath(self.dli_fname, library) == nullptr) return;
  char command[PATH_MAX + 32];
  std::snprintf(command, sizeof command, "%.*s/../bin/kernscope",
                static_cast<int>(std::strrchr(library, '/') - library), library);

  char folder[PATH_MAX] = "";
  const bool started = spawn_collector(command, folder);
  // Left empty after a failure, it keeps descendants from trying again.
  set_environment(spool::session_variable, folder);
  if (!started) return;
  char pid[16];
  std::snprintf(pid, sizeof pid, "%d", getpid());
  set_environment(spool::root_variable, pid);
  for (const char* variable : spool::injection_variables) set_environment(variable, library);
}

}  // namespace

void start_collector_if_preloaded() {
  const char* preload = environment_value("LD_PRELOAD");
  // With the variables exported, reading a recording must not start another.
  const bool is_command = std::strcmp(program_invocation_short_name, "kernscope") == 0;
  if (!is_command && environment_value(spool::session_variable) == nullptr && preload != nullptr &&
      std::strstr(preload, spool::library_name) != nullptr) {
    start_collector();
  }
  const char* folder = environment_value(spool::session_variable);
  if (folder == nullptr) return;
  remember_session(folder);
  announce_rank();
  const char* pid = environment_value(spool::root_variable);
  if (pid != nullptr && std::atoi(pid) == getpid()) {
    root = getpid();
    root_session = session();
    note_unseen_ending(false);
  }
}

bool is_root_process() {
  return root_session != nullptr && !must_keep_still() && root == getpid();
}

void note_unseen_ending(bool is_unseen) {
  if (is_root_process()) root_session->root_ends_unseen = is_unseen;
}

void await_collector(int exit_code) {
  if (!is_root_process()) return;
  root_session->root_exit_code = exit_code & 0xff;
  root_session->root_exited = true;
  std::uint64_t heartbeat = 0;
  std::int64_t deadline = spool::clock_ns(CLOCK_MONOTONIC) + patience_ns;
  while (!root_session->root_released && collector_is_alive()) {
    const std::int64_t now = spool::clock_ns(CLOCK_MONOTONIC);
    if (root_session->heartbeat != heartbeat) {
      heartbeat = root_session->heartbeat;
      deadline = now + patience_ns;
    }
    if (now > deadline)
      return warn_once("the collector does not answer; the file may be unfinished");
    const timespec pause{0, 500'000};
    nanosleep(&pause, nullptr);
  }
}

}  // namespace kernscope::trace
