#pragma once

#include <string_view>

#include "model/event.hpp"

namespace kernscope::import::kineto {

/// Sets the direction and the kinds of memory, which Kineto gives only in a name such as
/// `Memcpy HtoD (Pageable -> Device)` or `Memset (Device)`.
void describe_copy(std::string_view name, model::Label& label);

}  // namespace kernscope::import::kineto
