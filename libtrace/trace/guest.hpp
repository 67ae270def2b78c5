// The manners of a library that lives in someone else's process.
#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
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

/// While one lives, this thread's clock reads pass unseen. A read may come from a signal handler,
/// which must not enter the code that it interrupted.
class Busy {
 public:
  Busy() {
    ++depth_;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Busy(const Busy&) = delete;
  ~Busy() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    --depth_;
  }

  static bool is_on() { return depth_ != 0; }
  static void for_good() { ++depth_; }

 private:
  static inline constinit thread_local int depth_ __attribute__((tls_model("initial-exec"))) = 0;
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
  Busy busy_;
  Mutex& mutex_;
};

/// A new object with `tail` more bytes behind it, or null. Release it with free().
template <typename Object>
Object* allocate(std::size_t tail = 0) {
  const Unnoticed unnoticed;
  void* memory = std::malloc(sizeof(Object) + tail);
  return memory != nullptr ? new (memory) Object() : nullptr;
}

/// Unlinks and frees the nodes of a list that match.
template <typename Node>
void remove_from(Node*& first, auto matches) {
  for (Node** link = &first; *link != nullptr;) {
    Node* node = *link;
    if (matches(*node)) {
      *link = node->next;
      std::free(node);
    } else {
      link = &node->next;
    }
  }
}

inline std::size_t length_of(char* const* words) {
  std::size_t length = 0;
  while (words != nullptr && words[length] != nullptr) ++length;
  return length;
}

/// Pages of zeros, or null. Unlike the heap, these can be had in a signal handler.
void* map_zeros(std::size_t size);
void unmap(void* memory, std::size_t size);

/// The function that ours of this name stands in for.
template <typename Function>
void find_next(Function*& function, const char* name) {
  if (void* next = dlsym(RTLD_NEXT, name)) function = reinterpret_cast<Function*>(next);
}

/// At load time. A program may close that stream, and open a file of its own under the number.
void remember_standard_error();

/// Prints one line on that standard error; only the first call in a process does.
__attribute__((format(printf, 1, 2))) void warn_once(const char* format, ...);

// Shells replace getenv and setenv with versions that do not work before main.

/// Null if the variable is not set.
const char* environment_value(const char* name);

/// A copy of the list of variables without these, with room to add one; null without memory.
char** environment_without(const char* name, const char* other_name = "");

/// Only while the process has a single thread.
void set_environment(const char* name, const char* value);

}  // namespace kernscope::trace
