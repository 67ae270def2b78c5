#pragma once

#include <cstddef>

namespace kernscope::trace {

/// A member of a struct that belongs to an interpreter, whose headers we do without.
template <typename Field>
Field field_at(const void* object, std::ptrdiff_t offset) {
  return *reinterpret_cast<const Field*>(static_cast<const char*>(object) + offset);
}

}  // namespace kernscope::trace
