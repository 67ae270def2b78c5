// The options of `compare` and `sweep`.
#pragma once

#include "cli/option_set.hpp"
#include "contrast/contrast.hpp"
#include "sweep/runner.hpp"

namespace kernscope::cli {

struct ContrastArguments {
  contrast::Format format = contrast::Format::text;
  double tolerance = compare::default_tolerance;
  std::string phase;

  std::vector<std::string> files, before, after;
  bool fails_if_slower = false;

  sweep::Options study;
  std::vector<std::string> studies;  // To report on, with nothing run.
  std::string properties;
  bool quiet = false;
};

void describe_compare(OptionSet& options, ContrastArguments& arguments);
void describe_sweep(OptionSet& options, ContrastArguments& arguments);

// These refuse options that make no sense together.
void settle_compare(ContrastArguments& arguments);
void settle_sweep(ContrastArguments& arguments);

}  // namespace kernscope::cli
