#pragma once

#include <optional>
#include <vector>

#include "model/catalog.hpp"
#include "spool/call_class.hpp"

namespace kernscope::analysis {

using spool::CallClass;

/// By label; `other` for labels that are no call's.
inline std::vector<CallClass> call_classes(const model::Catalog& catalog) {
  std::vector<std::optional<CallClass>> by_name(catalog.strings.size());
  std::vector<CallClass> classes(catalog.labels.size(), CallClass::other);
  for (std::size_t id = 0; id < classes.size(); ++id) {
    const model::Label& label = catalog.labels[id];
    if (label.kind != model::Kind::call) continue;
    std::optional<CallClass>& known = by_name[label.name];
    if (!known) known = spool::classify_call(catalog.strings[label.name]);
    classes[id] = *known;
  }
  return classes;
}

/// Whether a call succeeded, and did more than add to a CUDA graph.
constexpr bool took_effect(const model::Label& call) {
  return call.result == 0 && (call.flags & model::flag::captured) == 0;
}

constexpr bool is_query(CallClass call_class) {
  return call_class == CallClass::query_stream || call_class == CallClass::query_event;
}

constexpr bool manages_memory(CallClass call_class) {
  return call_class == CallClass::allocate || call_class == CallClass::release;
}

/// CUDA stages an upload of this size and returns at once, and such a download is a read-back.
inline constexpr std::int64_t max_small_copy_bytes = 64 * 1024;

inline bool is_async_call(const model::Catalog& catalog, const model::Event& call) {
  return catalog.strings[catalog.label(call).name].ends_with("Async");
}

constexpr bool is_pageable(const model::Label& copy) {
  return copy.source == model::Memory::pageable || copy.target == model::Memory::pageable;
}

constexpr bool is_migration(const model::Label& label) {
  return label.direction >= model::Direction::migration_to_device;
}

}  // namespace kernscope::analysis
