#include "trace/guest.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace kernscope::trace {
namespace {

const char* value_if_named(const char* setting, const char* name) {
  const std::size_t length = std::strlen(name);
  const bool named = std::strncmp(setting, name, length) == 0 && setting[length] == '=';
  return named ? setting + length + 1 : nullptr;
}

struct stat first_standard_error;

bool is_first_standard_error() {
  struct stat now {};
  return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_standard_error.st_dev &&
         now.st_ino == first_standard_error.st_ino;
}

// A pipe that nobody reads, or a file at its size limit, would end the program by a signal.
void print_harmlessly(const char* text) {
  sigset_t blocked, previous;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  if (dprintf(STDERR_FILENO, "kernscope: %s\n", text) < 0 && (errno == EPIPE || errno == EFBIG)) {
    const timespec at_once{};
    sigdelset(&blocked, errno == EPIPE ? SIGXFSZ : SIGPIPE);
    sigtimedwait(&blocked, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

}  // namespace

void* map_zeros(std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED ? memory : nullptr;
}

void unmap(void* memory, std::size_t size) {
  munmap(memory, size);
}

void remember_standard_error() {
  fstat(STDERR_FILENO, &first_standard_error);
}

void warn_once(const char* format, ...) {
  static std::atomic<bool> warned;
  if (warned.exchange(true)) return;
  const Unnoticed unnoticed;
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (is_first_standard_error()) print_harmlessly(text);
}

const char* environment_value(const char* name) {
  for (char** setting = environ; setting != nullptr && *setting != nullptr; ++setting) {
    if (const char* value = value_if_named(*setting, name)) return value;
  }
  return nullptr;
}

char** environment_without(const char* name, const char* other_name) {
  const std::size_t count = length_of(environ);
  auto* copy = static_cast<char**>(std::calloc(count + 2, sizeof(char*)));
  for (std::size_t from = 0, to = 0; copy != nullptr && from < count; ++from) {
    char* setting = environ[from];
    if (value_if_named(setting, name) != nullptr) continue;
    if (value_if_named(setting, other_name) == nullptr) copy[to++] = setting;
  }
  return copy;
}

void set_environment(const char* name, const char* value) {
  char** settings = environment_without(name);
  if (settings == nullptr) return;
  char** end = settings + length_of(settings);
  if (asprintf(end, "%s=%s", name, value) < 0) *end = nullptr;
  environ = settings;
}

}  // namespace kernscope::trace
