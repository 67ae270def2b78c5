// A study is variants x inputs x repeats. docs/sweep.md describes it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kernscope::sweep {

using Words = std::vector<std::string>;
using Properties = std::map<std::string, double>;

struct Variant {
  std::string name;
  Words words;  // `{input}` is still in them.
};

/// Quotes and backslashes work as in a shell, and nothing is expanded.
Words shell_words(std::string_view text);

/// From NAME=COMMAND.
Variant parse_variant(const std::string& text);

Words command_for(const Variant& variant, const std::string& input);

/// What a study is, which no later visit may change.
struct Plan {
  Words variants;  // Their names. The first is the baseline.
  Words commands;  // With secrets masked.
  Words inputs;
  std::string phase;  // If empty, the span of the GPU's work is timed.
  bool checks_answers = false;
  std::string answer_text;  // Only lines that hold this are the answer.
};

/// One run of one variant on one input.
struct Result {
  std::size_t input = 0, variant = 0, repeat = 0;
  std::string failure;  // Empty if it worked.
  std::int64_t time_ns = 0;
  std::string gpu;  // Empty if none worked.
  bool simulated = false;
  Properties properties;
  std::string answer;       // A hash.
  std::string fingerprint;  // Of the program and the input.
  std::string folder;       // Where its recording and its output are.
};

struct Study {
  std::string folder;
  Plan plan;
  std::vector<Result> results;  // For each run, its attempt that worked or else its last.
};

}  // namespace kernscope::sweep
