// What libtrace knows of each CUDA function, by CUPTI's callback id.
#pragma once

#include "spool/call_class.hpp"
#include "trace/writer.hpp"

namespace kernscope::trace {

enum class Api : std::uint8_t { runtime, driver };

struct Arguments {
  bool has_stream = false;
  void* stream = nullptr;
  std::int64_t value = 0, extra = 0;  // As in model::Event.

  // Of virtual memory: what cuMemCreate made, on this device or (-1) the host; what cuMemMap maps.
  std::int64_t created = 0, mapped = 0;
  std::int32_t device = -1;
};

/// Pointers among the parameters are followed only if the call succeeded.
using ArgumentReader = Arguments (*)(const void* parameters, bool succeeded);

struct Function {
  HashedText name;  // Empty if CUPTI has no such id.
  spool::CallClass call_class = spool::CallClass::other;
  bool per_thread_default_stream = false;
  ArgumentReader read_arguments = nullptr;
};

inline constexpr std::uint32_t max_callback_ids = 2048;

/// Asks the loaded CUPTI for the names, so that functions newer than our headers are traced too.
void fill_call_table();

/// An id beyond the table gives an entry without a name.
const Function& function_of(Api api, std::uint32_t id);

/// Null if the function's arguments do not matter, or if it is newer than our headers.
ArgumentReader argument_reader(Api api, std::uint32_t id);

}  // namespace kernscope::trace
