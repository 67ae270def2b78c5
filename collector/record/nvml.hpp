#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kernscope::record {

/// NVIDIA's management library, which comes with the driver. Its header comes with few toolkits.
class Nvml {
 public:
  /// What the GPU does not tell is 0.
  struct Sample {
    std::int64_t clock_mhz = 0, memory_clock_mhz = 0;
    std::int64_t throttling = 0;  // As in model::Conditions.
    std::int64_t processes = 0;
    bool is_idle = false;  // Its clocks are then low for want of work.
  };

  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  bool works() const { return works_; }

  /// Nothing if it does not know that GPU.
  std::optional<Sample> sample(const std::string& uuid) const;

 private:
  /// Returns whether the function is there and succeeded.
  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments) const;

  void* library_;
  bool works_ = false;
};

}  // namespace kernscope::record
