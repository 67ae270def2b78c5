#include "import/database/callback_names.hpp"

#include <fmt/core.h>

#include <span>

namespace kernscope::import {
namespace {

struct Callback {
  int id;
  const char* name;
};

constexpr Callback runtime_calls[] = {
#include "runtime_calls.inc"
};

constexpr Callback driver_calls[] = {
#include "driver_calls.inc"
};

std::string name_of(std::span<const Callback> calls, std::string_view api, std::int64_t id) {
  for (const Callback& call : calls) {
    if (call.id == id) return call.name;
  }
  return fmt::format("{} call {}", api, id);
}

}  // namespace

std::string runtime_call_name(std::int64_t callback_id) {
  return name_of(runtime_calls, "runtime", callback_id);
}

std::string driver_call_name(std::int64_t callback_id) {
  return name_of(driver_calls, "driver", callback_id);
}

}  // namespace kernscope::import
