#pragma once

#include <vector>

#include "model/catalog.hpp"

namespace kernscope::analysis {

/// What the name of the function round a read says of it: `Timer::stop` and `__exit__` stop.
enum class ReadRole { either, starts, stops };

/// Where a clock read counts as made, and which other reads it may pair with.
struct ReadPlace {
  model::SiteId site = 0;
  std::int32_t spot =
      model::unknown;  // The same for reads at one place; unknown if it pairs with none.
  std::int32_t group = model::unknown;  // The same for reads of one clock in one function.
  ReadRole role = ReadRole::either;
  std::int32_t line = 0;  // 0 if unknown.
  bool is_lone = false;   // Its group is that of the reads with no other in their function.
};

/// By label. A function with a single read, such as `now()` or `Timer::stop()`, only wraps the
/// clock, so that read counts as made by its caller.
std::vector<ReadPlace> read_places(const model::Catalog& catalog);

}  // namespace kernscope::analysis
