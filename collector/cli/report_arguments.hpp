// The options of `report`, which `record` has too.
#pragma once

#include "cli/arguments.hpp"

namespace kernscope::cli {

void describe_report(OptionSet& options, Arguments& arguments);

}  // namespace kernscope::cli
