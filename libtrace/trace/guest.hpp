// The manners of a library that lives in someone else's process.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <cstdlib>
#include <new>

#define KERNSCOPE_EXPORT extern "C" __attribute__((visibility("default")))

namespace kernscope::trace {

/// While it lives the thread cannot be cancelled, and afterwards errno is as it was.
class Unnoticed {
 public:
  Unnoticed() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  Unnoticed(const Unnoticed&) = delete;
  ~Unnoticed() {
    pthread_setcancelstate(cancel_state_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancel_state_ = 0;
};

class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

  /// After a fork, the thread that held it is gone.
  void reset() { pthread_mutex_init(&mutex_, nullptr); }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class Locked {
 public:
  explicit Locked(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  Locked(const Locked&) = delete;
  ~Locked() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

/// A new object with `tail` more bytes behind it, or null. Release it with free().
template <typename Object>
Object* allocate(std::size_t tail = 0) {
  const Unnoticed unnoticed;
  void* memory = std::malloc(sizeof(Object) + tail);
  return memory != nullptr ? new (memory) Object() : nullptr;
}

/// Prints one line on standard error; only the first call in a process does.
__attribute__((format(printf, 1, 2))) void warn_once(const char* format, ...);

// Shells replace getenv and setenv with versions that do not work before main.

/// Null if the variable is not set.
const char* environment_value(const char* name);

/// A copy of the list of variables without this one, with room to add one; null without memory.
char** environment_without(const char* name);

/// Only while the process has a single thread.
void set_environment(const char* name, const char* value);

}  // namespace kernscope::trace
