#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope::analysis {

/// The parts of a kernel's name that say what it does.
struct Essence {
  std::string function;
  std::vector<std::string_view> arguments;
  bool is_template = false;

  /// Such as `vectorized_elementwise_kernel<MulFunctor>`.
  std::string text() const;
};

/// A name that is not C++ is all function. The result points into `name`.
Essence essence_of(std::string_view name);

/// Whether the word is a number, a truth value or a keyword that names no type.
bool is_value_or_keyword(std::string_view word);

}  // namespace kernscope::analysis
