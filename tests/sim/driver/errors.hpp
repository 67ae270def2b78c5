#pragma once

namespace kernscope::sim {

struct ErrorText {
  int code;
  const char* driver_name;
  const char* runtime_name;
  const char* text;
};

/// Null for a code that the simulator never returns.
const ErrorText* find_error(int code);

}  // namespace kernscope::sim
