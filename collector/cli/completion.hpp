// Completion in shells. Their scripts, in completion/, ask the command at each press of Tab, and it
// answers from the definitions that it parses by.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/option_set.hpp"

namespace kernscope::cli {

struct Grammar {
  std::string name, description;
  /// Each spelling by itself. `shown_as` is empty for a flag.
  std::vector<OptionName> options;
  std::string operands;  // As the usage shows them; empty if there are none.
};

std::string completion_script(std::string_view shell);

/// `words` follow the name of this program, and the last is the one to complete. `commands` start
/// with the one that need not be named.
///
/// The answer's first line says what the shell is to add by itself: `nothing`, `files`, `folders`,
/// or `program N`, whose command line starts with the Nth word. Each further line is a candidate,
/// a tab and its description.
std::string complete(const std::vector<std::string>& words, const std::vector<Grammar>& commands);

}  // namespace kernscope::cli
