// The native methods of kernscope.Native.
#include <jni.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "kernscope/kernscope.h"
#include "kernscope/layers.h"

namespace {

// The bytes of an array, with a null after them. Without memory, a long name is cut.
class Name {
 public:
  Name(JNIEnv* java, jbyteArray bytes) {
    constexpr jsize room = sizeof small_ - 1;
    jsize size = java->GetArrayLength(bytes);
    if (size > room) large_ = static_cast<char*>(std::malloc(size + std::size_t{1}));
    if (large_ == nullptr) size = std::min(size, room);
    java->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(text()));
    text()[size] = '\0';
  }
  Name(const Name&) = delete;
  ~Name() { std::free(large_); }

  char* text() { return large_ != nullptr ? large_ : small_; }

 private:
  char small_[256];
  char* large_ = nullptr;
};

kernscope_timer* timer_at(jlong handle) {
  return reinterpret_cast<kernscope_timer*>(handle);
}

}  // namespace

#define KERNSCOPE_NATIVE(Result, name, ...)                         \
  extern "C" JNIEXPORT Result JNICALL Java_kernscope_Native_##name( \
      [[maybe_unused]] JNIEnv* java, jclass __VA_OPT__(, ) __VA_ARGS__)

KERNSCOPE_NATIVE(jboolean, isProfiled) {
  return kernscope_is_profiled() != 0 ? JNI_TRUE : JNI_FALSE;
}

KERNSCOPE_NATIVE(jlong, enterPhase, jbyteArray name) {
  // Odd, and so unlike the addresses that others take for keys.
  static constinit thread_local jlong key = 1;
  const jlong next = key += 2;
  kernscope_phase_enter(Name(java, name).text(), next);
  return next;
}

KERNSCOPE_NATIVE(void, leavePhase, jlong key) {
  kernscope_phase_leave(key);
}

KERNSCOPE_NATIVE(void, note, jbyteArray name, jdouble number) {
  kernscope_note(Name(java, name).text(), number);
}

KERNSCOPE_NATIVE(void, noteInteger, jbyteArray name, jlong number) {
  kernscope_note_integer(Name(java, name).text(), number);
}

KERNSCOPE_NATIVE(jlong, beginTimer, jbyteArray name, jlong stream) {
  return reinterpret_cast<jlong>(
      kernscope_timer_begin(Name(java, name).text(), reinterpret_cast<void*>(stream)));
}

KERNSCOPE_NATIVE(void, endTimer, jlong timer) {
  kernscope_timer_end(timer_at(timer));
}

KERNSCOPE_NATIVE(jdouble, hostNs, jlong timer) {
  return kernscope_timer_host_ns(timer_at(timer));
}

KERNSCOPE_NATIVE(jdouble, gpuNs, jlong timer) {
  return kernscope_timer_gpu_ns(timer_at(timer));
}

KERNSCOPE_NATIVE(void, releaseTimer, jlong timer) {
  kernscope_timer_release(timer_at(timer));
}

KERNSCOPE_NATIVE(jbyteArray, timerTable) {
  char* text = kernscope_timers_table();
  const auto size = static_cast<jsize>(text != nullptr ? std::strlen(text) : 0);
  jbyteArray bytes = java->NewByteArray(size);
  if (bytes != nullptr) java->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(text));
  kernscope_free(text);
  return bytes;
}

KERNSCOPE_NATIVE(void, waitForTimers) {
  kernscope_timers_wait();
}

KERNSCOPE_NATIVE(void, resetTimers) {
  kernscope_timers_reset();
}
