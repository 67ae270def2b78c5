// What KERNSCOPE_SIM and KERNSCOPE_SIM_LAUNCH_NS ask for. docs/simulator.md describes each.
#pragma once

#include <cstdint>

namespace kernscope::sim {

enum class CuptiVersion : std::uint8_t { v12_1, v12_8, v13_0, future };

struct Settings {
  std::int64_t launch_ns = 4000;
  bool launch_blocking = false;
  CuptiVersion cupti = CuptiVersion::v13_0;
  std::int64_t devices = 2;
  std::int64_t subscribe_error = 0;
  std::int64_t drop_records = 0;
  std::int64_t untimed = 0;
  std::int64_t first_correlation = 1;
  std::int64_t clock_offset = 0;
  std::int64_t gpu_clock_skew = 0;
  std::int64_t gpu_clock_drift = 0;
  std::int64_t fatal_after = 0;
  std::int64_t takeover_after = 0;
  bool no_kernel_records = false;
  bool ids_need_api_records = false;
  bool internal_launches = false;
  bool nested_records = false;
  bool odd_names = false;
  bool hollow_copies = false;
  bool early_teardown = false;
};

/// Ends the process with status 2 if a setting is unknown or malformed.
const Settings& settings();

}  // namespace kernscope::sim
