#pragma once

#include <functional>

#include "sweep/single_run.hpp"

namespace kernscope::sweep {

struct Options {
  std::string folder;
  std::vector<Variant> variants;
  Words inputs;
  std::string phase;
  bool checks_answers = false;
  std::string answer_text;
  std::size_t repeats = 5;
  std::size_t shard = 0, shards = 1;
  double timeout_seconds = 3600;  // For each run; 0 is no limit.
};

/// Told of each run once it is saved: which of how many it was, and how it went.
using OnResult = std::function<void(std::size_t number, std::size_t count, const Result&)>;

/// Makes the shard's runs that have not worked yet. Throws Interrupted, with nothing lost.
void run_study(const Options& options, const OnResult& on_result);

}  // namespace kernscope::sweep
