// Which columns of an edge list hold what, going by the names in its header.
#pragma once

#include "common/input.hpp"

namespace samples {

struct Columns {
  static constexpr std::size_t none = -1;

  std::size_t from = 0, to = 1, weight = none;
  bool named = false;           // The names say which are the two ends.
  const char* doubt = nullptr;  // Why they cannot be relied on, if they are a header.
};

Columns columns_named(const Fields& names);

}  // namespace samples
