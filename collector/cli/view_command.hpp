// `kernscope view`, which checks its options and then becomes the viewer.
#pragma once

#include "cli/option_set.hpp"

namespace kernscope::cli {

struct ViewArguments {
  std::vector<std::string> files;
  std::vector<std::string> options;  // As the viewer takes them.
  std::string screenshot;
  bool merges = false, replaces = false, picks_a_picture = false;
};

void describe_view(OptionSet& options, ViewArguments& arguments);

/// Returns only by an Error.
int run_view(const ViewArguments& arguments);

}  // namespace kernscope::cli
