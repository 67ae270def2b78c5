// These may run after vfork or in a signal handler, so they take memory from the stack alone.
#include "trace/exec_hooks.hpp"

#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "spool/layout.hpp"
#include "trace/flusher.hpp"
#include "trace/guest.hpp"
#include "trace/preload.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {
namespace {

using Words = char* const*;

struct RealFunctions {
  decltype(&::execve) execve, execvpe;
  decltype(&::fexecve) fexecve;
  decltype(&::posix_spawn) spawn, spawnp;
};

constinit RealFunctions real_functions{};

constexpr std::size_t max_settings = 6;
char* settings[max_settings];  // As NAME=VALUE; that of the session comes first.
std::size_t setting_count = 0;

// Before glibc 2.36, RTLD_NEXT gives a symbol's oldest version. That of posix_spawn hands a file
// that is no program to the shell, where today's fails.
void find_spawn(decltype(&::posix_spawn)& function, const char* name) {
  void* next = dlsym(RTLD_NEXT, name);
#if defined(__x86_64__)
  if (next == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5")) next = dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
#endif
  function = reinterpret_cast<decltype(&::posix_spawn)>(next);
}

// Another library's constructor may exec before ours has run.
const RealFunctions& real() {
  RealFunctions& found = real_functions;
  if (found.spawnp == nullptr) {
    find_next(found.execve, "execve");
    find_next(found.execvpe, "execvpe");
    find_next(found.fexecve, "fexecve");
    find_spawn(found.spawn, "posix_spawn");
    find_spawn(found.spawnp, "posix_spawnp");
  }
  return found;
}

void remember(const char* name, const char* value) {
  if (value != nullptr && asprintf(&settings[setting_count], "%s=%s", name, value) > 0)
    ++setting_count;
}

bool has_variable_of(const char* setting, Words environment) {
  const std::size_t name_length = std::strcspn(setting, "=") + 1;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::strncmp(*environment, setting, name_length) == 0) return true;
  }
  return false;
}

int with_our_variables(Words environment, auto start) {
  if (setting_count == 0 || has_variable_of(settings[0], environment)) return start(environment);
  std::size_t length = length_of(environment);
  auto* completed = static_cast<char**>(alloca((length + max_settings + 1) * sizeof(char*)));
  for (std::size_t index = 0; index < length; ++index) completed[index] = environment[index];
  for (std::size_t index = 0; index < setting_count; ++index) {
    if (!has_variable_of(settings[index], environment)) completed[length++] = settings[index];
  }
  completed[length] = nullptr;
  return start(completed);
}

int exec_with(auto exec, auto file, Words arguments, Words environment) {
  flush_for_good();
  note_unseen_ending(true);
  note_departure(spool::Departure::exec);
  const int result =
      with_our_variables(environment, [&](Words all) { return exec(file, arguments, all); });
  note_departure(spool::Departure::none);
  note_unseen_ending(false);
  resume_flushing();
  return result;
}

// For the forms that take their arguments as a list, which the environment may follow.
int exec_list(decltype(&::execve) exec, const char* file, const char* first, va_list rest,
              bool has_environment) {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);
  auto* arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, char*);
  return exec_with(exec, file, arguments, has_environment ? va_arg(rest, Words) : environ);
}

}  // namespace

void prepare_exec_hooks() {
  real();
  const char* folder = environment_value(spool::session_variable);
  if (folder == nullptr || *folder == '\0') return;
  remember(spool::session_variable, folder);
  remember(spool::root_variable, environment_value(spool::root_variable));
  const char* library = nullptr;
  for (const char* name : spool::injection_variables)
    remember(name, library = environment_value(name));
  if (library == nullptr || std::strpbrk(library, " :") != nullptr) return;
  remember("LD_PRELOAD", library);
  remember("ASAN_OPTIONS", spool::asan_behind_preload);
}

}  // namespace kernscope::trace

using kernscope::trace::exec_list;
using kernscope::trace::exec_with;
using kernscope::trace::real;
using kernscope::trace::with_our_variables;
using kernscope::trace::Words;

KERNSCOPE_EXPORT int execve(const char* path, Words arguments, Words environment) noexcept {
  return exec_with(real().execve, path, arguments, environment);
}

KERNSCOPE_EXPORT int execv(const char* path, Words arguments) noexcept {
  return exec_with(real().execve, path, arguments, environ);
}

KERNSCOPE_EXPORT int execvpe(const char* file, Words arguments, Words environment) noexcept {
  return exec_with(real().execvpe, file, arguments, environment);
}

KERNSCOPE_EXPORT int execvp(const char* file, Words arguments) noexcept {
  return exec_with(real().execvpe, file, arguments, environ);
}

KERNSCOPE_EXPORT int fexecve(int file, Words arguments, Words environment) noexcept {
  return exec_with(real().fexecve, file, arguments, environment);
}

#define KERNSCOPE_EXEC_LIST(name, exec, has_environment)                           \
  KERNSCOPE_EXPORT int name(const char* file, const char* first, ...) noexcept {   \
    va_list rest;                                                                  \
    va_start(rest, first);                                                         \
    const int result = exec_list(real().exec, file, first, rest, has_environment); \
    va_end(rest);                                                                  \
    return result;                                                                 \
  }
KERNSCOPE_EXEC_LIST(execl, execve, false)
KERNSCOPE_EXEC_LIST(execle, execve, true)
KERNSCOPE_EXEC_LIST(execlp, execvpe, false)

#define KERNSCOPE_SPAWN(name, spawn)                                             \
  KERNSCOPE_EXPORT int name(                                                     \
      pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,   \
      const posix_spawnattr_t* attributes, Words arguments, Words environment) { \
    return with_our_variables(environment, [&](Words all) {                      \
      return real().spawn(pid, file, actions, attributes, arguments, all);       \
    });                                                                          \
  }
KERNSCOPE_SPAWN(posix_spawn, spawn)
KERNSCOPE_SPAWN(posix_spawnp, spawnp)
