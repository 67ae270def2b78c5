// The options of `record` that say when and what to capture.
#pragma once

#include "cli/option_set.hpp"
#include "record/record.hpp"

namespace kernscope::cli {

void describe_capture(OptionSet& options, record::Options& target);

/// The part of those that `doctor` has too.
void describe_cupti(OptionSet& options, record::Options& target);

}  // namespace kernscope::cli
