#include "analysis/memory/roles.hpp"

#include <algorithm>

#include "analysis/replay/call_classes.hpp"
#include "model/memory_events.hpp"

namespace kernscope::analysis {
namespace {

namespace event = model::memory_event;
using Does = MemoryRole::Does;

constexpr std::pair<std::string_view, Does> event_roles[] = {
    {event::allocation, Does::allocation},
    {event::tensor, Does::tensor},
    {event::tensor_failure, Does::tensor_failure},
    {event::tensor_totals, Does::tensor_totals},
    {event::physical, Does::physical},
    {event::mapping, Does::mapping},
    {event::context_end, Does::context_end},
    {event::process_end, Does::process_end}};

bool holds(std::string_view name, std::string_view word) {
  return name.find(word) != std::string_view::npos;
}

MemoryRole allocating_role(std::string_view name, const model::Label& label) {
  const Pool pool = holds(name, "Host")      ? Pool::pinned
                    : holds(name, "Managed") ? Pool::managed
                                             : Pool::device;
  if (label.result != 0)
    return {label.result == out_of_memory_code ? Does::fail : Does::nothing, pool};
  // A graph allocates when it is launched, and an array's size depends on its format.
  if (!took_effect(label) || holds(name, "Array")) return {Does::allocate_unsized, pool};
  if (name.ends_with("MemSetAccess")) return {};
  if (name.ends_with("MemCreate")) return {Does::create_handle};
  if (name.ends_with("MemMap")) return {Does::map};
  return {Does::allocate, pool, name.ends_with("Async")};
}

MemoryRole call_role(std::string_view name, const model::Label& label, CallClass call_class) {
  if (call_class == CallClass::allocate) return allocating_role(name, label);
  if (!took_effect(label)) return {};
  if (call_class == CallClass::teardown) {
    return {name.ends_with("Release") ? Does::nothing : Does::reset};
  }
  if (call_class != CallClass::release || holds(name, "Array")) return {};
  return {name.ends_with("MemUnmap")     ? Does::unmap
          : name.ends_with("MemRelease") ? Does::release_handle
                                         : Does::release};
}

MemoryRole event_role(std::string_view name, const model::Label& label) {
  for (const auto& [known, does] : event_roles) {
    if (name != known) continue;
    const bool of_tensors = does >= Does::tensor && does <= Does::tensor_totals;
    return {does, of_tensors                               ? Pool::tensors
                  : label.target == model::Memory::pinned  ? Pool::pinned
                  : label.target == model::Memory::managed ? Pool::managed
                                                           : Pool::device};
  }
  return call_role(name, label, spool::classify_call(name));
}

}  // namespace

std::vector<MemoryRole> memory_roles(const model::Catalog& catalog) {
  const std::vector<CallClass> classes = call_classes(catalog);
  std::vector<MemoryRole> roles(catalog.labels.size());
  for (std::size_t id = 0; id < roles.size(); ++id) {
    const model::Label& label = catalog.labels[id];
    const std::string& name = catalog.strings[label.name];
    if (label.kind == model::Kind::call) roles[id] = call_role(name, label, classes[id]);
    if (label.kind == model::Kind::memory) roles[id] = event_role(name, label);
  }
  // Where the ends of contexts are recorded, nothing need be guessed from the calls.
  if (std::ranges::count(roles, Does::context_end, &MemoryRole::does) > 0) {
    for (MemoryRole& role : roles) {
      if (role.does == Does::reset) role = {};
    }
  }
  return roles;
}

}  // namespace kernscope::analysis
