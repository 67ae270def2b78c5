#pragma once

#include <string>
#include <vector>

namespace kernscope::record {

/// A point within one function, inlined or not.
struct Place {
  std::string file;  // Without line tables, the module and an offset.
  int line = 0;
  std::string function;  // Qualified, and without parameters. Empty if unknown.
  std::string symbol;    // Of the machine code that holds it; empty if it was inlined.
  int ordinal = 0;       // As in model::Site.
};

using Places = std::vector<Place>;  // Each was called by the next.

}  // namespace kernscope::record
