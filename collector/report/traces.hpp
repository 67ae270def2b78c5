// One row for each GPU operation or each call, in time order. CSV and JSON have the same fields.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <variant>

#include "model/recording.hpp"

namespace kernscope::report {

/// The first stands for a field that is unknown or does not apply.
using Value = std::variant<std::monostate, std::int64_t, std::string_view>;

struct Trace {
  using RowSink = std::function<void(std::span<const Value>)>;

  std::string_view name;
  std::span<const std::string_view> fields;
  void (*stream)(const model::Recording& recording, const RowSink& sink);
};

extern const Trace gpu_trace, api_trace;

/// The operations or the calls of a recording.
model::EventStream events_of(const model::Recording& recording, model::Lane lane);

/// The number that users know the track's device by, or model::unknown.
std::int32_t device_number(const model::Catalog& catalog, const model::Track& track);

}  // namespace kernscope::report
