#include "cli/contrast_arguments.hpp"

#include <filesystem>
#include <set>

#include "support/text.hpp"

namespace kernscope::cli {
namespace {

constexpr std::size_t max_repeats = 1000;

// A bare 0.05 could mean 5% or 0.05%, so below 1 the sign is needed.
double tolerance_in(std::string_view text) {
  const bool has_sign = text.ends_with('%');
  const double percent = number_in<double>(text.substr(0, text.size() - has_sign)).value_or(-1);
  if (percent >= 0 && percent < 100 && (has_sign || percent == 0 || percent >= 1)) {
    return percent / 100;
  }
  misuse("--tolerance takes a percentage under 100, such as 5% or 0.5%, not \"{}\"", text);
}

void describe_shared(OptionSet& options, ContrastArguments& arguments) {
  options.text({"--phase", "NAME", "Time this range (default: the GPU's work)"}, arguments.phase);
  options.value({"--tolerance", "PERCENT", "A smaller change is none (default: 5%)"},
                [&](const std::string& text) { arguments.tolerance = tolerance_in(text); });
  options.choice("--format", "(default: text)", {"text", "markdown", "csv", "json"},
                 [&](std::size_t at) { arguments.format = static_cast<contrast::Format>(at); });
}

// Slurm arrays are numbered from 0 or from 1, and both work as N/N is 0/N.
void take_shard(std::string_view text, sweep::Options& study) {
  const std::size_t slash = text.find('/');
  const auto shard = number_in<std::size_t>(text.substr(0, slash));
  const auto shards = number_in<std::size_t>(text.substr(slash + 1));
  if (slash == std::string_view::npos || !shard || !shards || *shards == 0 || *shard > *shards) {
    misuse("--shard takes I/N, with I from 1 to N or from 0 to N-1, not \"{}\"", text);
  }
  study.shards = *shards;
  study.shard = (*shard + *shards - 1) % *shards;
}

void take_variant(const std::string& text, sweep::Options& study) {
  try {
    study.variants.push_back(sweep::parse_variant(text));
  } catch (const Error& error) {
    misuse("--variant: {}", error.what());
  }
}

void refuse_repeated(const std::vector<std::string>& names, std::string_view what) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) misuse("the {} {} is given twice", what, name);
  }
}

std::vector<std::string> resolved(std::vector<std::string> paths) {
  for (std::string& path : paths) {
    std::error_code error;
    const std::filesystem::path full = std::filesystem::canonical(path, error);
    if (!error) path = full;
  }
  return paths;
}

}  // namespace

void describe_compare(OptionSet& options, ContrastArguments& arguments) {
  options.list({"FILE"}, arguments.files);
  options.list({"--before", "FILE...", "Repeated runs of the old program"}, arguments.before);
  options.list({"--after", "FILE...", "Repeated runs of the new one"}, arguments.after);
  describe_shared(options, arguments);
  options.flag("--fail-if-slower", "Exit with 3 if the verdict is `slower`",
               arguments.fails_if_slower);
}

void settle_compare(ContrastArguments& arguments) {
  if (arguments.files.size() == 2 && arguments.before.empty() && arguments.after.empty()) {
    arguments.before = {arguments.files.front()};
    arguments.after = {arguments.files.back()};
  } else if (!arguments.files.empty() || arguments.before.empty() || arguments.after.empty()) {
    misuse("compare takes two files, or --before FILE... --after FILE...");
  }
  // One run that is counted twice would pass for a lack of noise.
  refuse_repeated(resolved(arguments.before), "file");
  refuse_repeated(resolved(arguments.after), "file");
}

void describe_sweep(OptionSet& options, ContrastArguments& arguments) {
  sweep::Options& study = arguments.study;
  options.list({"STUDY"}, arguments.studies);
  options.text({"-o,--output", "FOLDER", "The study; one that exists is resumed"}, study.folder);
  options.value({"--variant", "NAME=COMMAND", "Once for each; the first is the baseline"},
                [&](const std::string& text) { take_variant(text, study); });
  options.list({"--inputs", "INPUT...", "Each takes the place of {input}"}, study.inputs);
  options.value({"--repeats", "N", "Runs of each on each (default: 5)"}, [&](const auto& text) {
    study.repeats = number_in<std::size_t>(text).value_or(0);
    if (study.repeats >= 1 && study.repeats <= max_repeats) return;
    misuse("--repeats takes 1 to {}, not \"{}\"", max_repeats, text);
  });
  options.seconds({"--timeout", "TIME", "For one run; 0 is none (default: 1h)"},
                  study.timeout_seconds);
  options.value({"--shard", "I/N", "Run only every Nth input, from the Ith"},
                [&](const std::string& text) { take_shard(text, study); });
  options.flag("--check-output", "All runs on an input must print the same", study.checks_answers);
  options.text({"--check-lines", "TEXT", "The same, for the lines that hold this text"},
               study.answer_text);
  options.text({"--properties", "FILE", "A CSV file with a row for each input"},
               arguments.properties);
  describe_shared(options, arguments);
  options.flag("-q,--quiet", "Show no progress", arguments.quiet);
}

void settle_sweep(ContrastArguments& arguments) {
  sweep::Options& study = arguments.study;
  study.phase = arguments.phase;
  study.checks_answers |= !study.answer_text.empty();
  if (study.variants.empty() && study.inputs.empty()) {
    if (!study.folder.empty()) arguments.studies.push_back(study.folder);
    if (arguments.studies.empty()) misuse("name variants or studies (see kernscope sweep --help)");
    if (!study.phase.empty() || study.checks_answers) {
      misuse("the phase and the check of answers are fixed when a study runs");
    }
    return refuse_repeated(resolved(arguments.studies), "study");
  }
  if (!arguments.studies.empty()) {
    misuse("\"{}\" is no option; inputs follow --inputs, and a command needs quotes",
           arguments.studies.front());
  }
  if (study.variants.empty() || study.inputs.empty() || study.folder.empty()) {
    misuse("a study needs -o, --variant and --inputs (see kernscope sweep --help)");
  }
  std::vector<std::string> names;
  for (const sweep::Variant& variant : study.variants) names.push_back(variant.name);
  refuse_repeated(names, "variant");
  refuse_repeated(study.inputs, "input");
}

}  // namespace kernscope::cli
