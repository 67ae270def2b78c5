// Reads a demangled C++ name, as GCC's demangler or NVIDIA's spells it.
#pragma once

#include <string_view>
#include <vector>

namespace kernscope::analysis {

/// A function, type or value, without its qualifiers. A lambda goes by the function that holds it.
struct Term {
  std::string_view word;
  std::string_view scope;  // The qualifier just before it, if any.
  int parent = -1;         // The term of which it is a template argument.
  bool pointed_to = false;
};

/// The function, and then its template arguments at every depth, in order. Empty if the text is
/// not the name of a function with template arguments or parameters.
std::vector<Term> terms_of(std::string_view name);

/// Every identifier and number in the name but those in casts. A qualifier keeps its `::`, the
/// number of a lambda its `#`, and a type its `unsigned`.
std::vector<std::string_view> words_of(std::string_view name);

}  // namespace kernscope::analysis
