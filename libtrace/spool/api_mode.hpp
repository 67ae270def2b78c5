#pragma once

#include <cstdint>
#include <string_view>

namespace kernscope::spool {

/// How CUDA calls are traced. GPU work is recorded alike in all of them.
enum class ApiMode : std::uint8_t {
  lean,     // Callbacks for the runtime and driver calls that analysis needs.
  driver,   // The driver's alone: fewer callbacks, but driver names in place of runtime names.
  records,  // CUPTI's activity records for the same calls, without their arguments (12.5 and up).
  full,     // Lean, plus CUPTI's activity records for every other call. The others fall back to it.
};

inline constexpr std::string_view api_mode_names[] = {"lean", "driver", "records", "full"};

}  // namespace kernscope::spool
