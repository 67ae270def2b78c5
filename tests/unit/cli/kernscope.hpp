#pragma once

#include "testing/command.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {

inline Outcome kernscope(std::vector<std::string> arguments, const std::string& folder = "") {
  arguments.insert(arguments.begin(), built_file("bin/kernscope"));
  return run({.arguments = arguments, .folder = folder});
}

}  // namespace kernscope::testing
