// The two ways to touch memory that other threads of the same kernel touch too. An algorithm takes
// one as a template argument, so it is written once.
#pragma once

#include <cuda/atomic>

#include "common/device.hpp"

namespace samples {

template <class T>
using Atomic = cuda::atomic_ref<T, cuda::thread_scope_device>;

inline constexpr auto relaxed = cuda::memory_order_relaxed;

/// Plain accesses. They are data races, which C++ leaves undefined: in practice a load may give any
/// value that the word has had since the kernel began. So no sample waits on one.
struct Racy {
  template <class T>
  ANYWHERE static T load(T& word) {
    return word;
  }
  template <class T>
  ANYWHERE static void store(T& word, T value) {
    word = value;
  }
};

struct RaceFree {
  template <class T>
  ANYWHERE static T load(T& word) {
    return Atomic<T>(word).load(relaxed);
  }
  template <class T>
  ANYWHERE static void store(T& word, T value) {
    Atomic<T>(word).store(value, relaxed);
  }
};

}  // namespace samples
