// What CUPTI's one client has asked for, and the callbacks to it.
#pragma once

#include <cupti.h>

#include <array>
#include <atomic>
#include <utility>

#include "model/thread.hpp"

namespace kernscope::sim {

/// A switch for each callback id or activity kind.
class Switches {
 public:
  static constexpr unsigned size = 1024;

  bool operator[](unsigned id) const { return on_[id].load(std::memory_order_acquire); }
  void set(unsigned id, bool on) { on_[id] = on; }

  void set_all(bool on) {
    for (auto& one : on_) one = on;
  }

 private:
  std::array<std::atomic<bool>, size> on_{};
};

struct Subscriber {
  std::atomic<CUpti_CallbackFunc> callback = nullptr;
  std::atomic<void*> user_data = nullptr;
  std::array<Switches, CUPTI_CB_DOMAIN_SIZE> callbacks;
  std::array<Switches, CUPTI_CB_DOMAIN_SIZE> api_records;
  Switches kinds;
  std::atomic<bool> system_thread_ids = false;
  std::atomic<bool> own_timestamps = false;
  std::atomic<bool> detached = false;  // By a fatal error.
};

extern constinit Subscriber subscriber;

/// Marks the thread as being in the client's code.
class CallbackScope {
 public:
  explicit CallbackScope(InCallback kind) : outer_(std::exchange(this_thread.in_callback, kind)) {}
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope() { this_thread.in_callback = outer_; }

 private:
  InCallback outer_;
};

/// Makes the callback, if it is enabled.
void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

void announce_resource(CUpti_CallbackIdResource id, CUcontext context, CUstream stream = nullptr);

/// Counts a launch, and brings on the mishaps that the settings ask for after so many.
void count_launch();

}  // namespace kernscope::sim
