#include "analysis/kernels/typical_launch.hpp"

#include <fmt/core.h>

#include <bit>

#include "analysis/cxx_name.hpp"
#include "analysis/kernels/shape_sums.hpp"
#include "support/command_line.hpp"
#include "support/text.hpp"

namespace kernscope::analysis {
namespace {

constexpr Ns min_total = 1'000'000;

// Round a shorter launch, the gaps may well matter more than what it does.
constexpr Ns long_launch = 100'000;

// What ncu matches by default: no namespace, template arguments or parameters. Demanglers differ
// in how they spell those.
std::string_view function_of(std::string_view name) {
  const std::vector<Term> terms = terms_of(name);
  return terms.empty() ? name : terms.front().word;
}

// It comes from a file, and those of several files are joined by commas.
bool can_be_pasted(const std::string& program) {
  const std::vector<std::string_view> words = shell_words(program);
  return !words.empty() && printable(program) == program &&
         program[program.starts_with('\'') ? 1 : 0] != '-' &&
         std::none_of(words.begin(), words.end() - 1,
                      [](auto word) { return word.ends_with(','); });
}

// To five bits, which keeps the buckets few.
Ns rounded(Ns duration) {
  const int spare =
      std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(duration))) - 5);
  return duration >> spare << spare;
}

}  // namespace

LaunchPicker::LaunchPicker(const model::Catalog& catalog, const Summary& summary)
    : catalog_(catalog), summary_(summary), launches_(catalog.processes.size()) {
  if (summary.kernels.empty()) return;
  const KernelTimes& kernel = summary.kernels.front();
  // A collective's time is mostly waiting.
  if (kernel.timing.total <= summary.totals.kernel_time / 2 || kernel.timing.total < min_total ||
      kernel.stage == Stage::communication) {
    return;
  }
  function_ = function_of(kernel.name);
  for (const model::Label& label : catalog.labels) {
    const std::string& name = catalog.strings[label.name];
    const bool may_match = label.kind == model::Kind::kernel && name.find(function_) != name.npos;
    namesakes_.push_back(!may_match                       ? Match::none
                         : name == kernel.name            ? Match::same
                         : function_of(name) == function_ ? Match::namesake
                                                          : Match::none);
  }
}

void LaunchPicker::count(const Step& step) {
  for (const Work& work : step.work) {
    const model::Event& kernel = work.operation->event;
    if (namesakes_[kernel.label] == Match::none) continue;
    const model::Track& track = catalog_.track(kernel);
    const std::int64_t skip = launches_[track.process]++;
    if (namesakes_[kernel.label] != Match::same) continue;
    devices_.insert(track.device);
    Bucket& bucket = buckets_[rounded(kernel.duration())];
    bucket.total += kernel.duration();
    // The second is past the warm-up, and soon reached.
    if (++bucket.launches > 2) continue;
    bucket.example = kernel;
    bucket.skip = skip;
  }
}

std::string LaunchPicker::command(std::int64_t skip) const {
  const std::string& program = catalog_.run.command;
  return fmt::format("ncu --set full --kernel-name {} --launch-skip {} --launch-count 1 {}",
                     shell_quoted(printable(function_)), skip,
                     can_be_pasted(program) ? program : "PROGRAM");
}

std::optional<TypicalLaunch> LaunchPicker::finish(Ns working_time) const {
  if (buckets_.empty()) return std::nullopt;
  Ns total = 0;
  for (const auto& [duration, bucket] : buckets_) total += bucket.total;
  auto middle = buckets_.begin();
  for (Ns left = total / 2; (left -= middle->second.total) > 0;) ++middle;
  const Bucket& bucket = middle->second;
  const Ns least = working_time / (bucket.example.duration() >= long_launch ? 4 : 2);
  if (total / std::ssize(devices_) < least) return std::nullopt;
  const Shape shape = shape_of(catalog_, bucket.example);
  // A whole graph has no shape, and neither has a kernel on another maker's GPU.
  if (shape.threads() == 0 || shape.registers == 0) return std::nullopt;
  const bool counts_all =
      summary_.complete && catalog_.windows.empty() && catalog_.run.source != "kineto";
  return TypicalLaunch{shape, bucket.example.duration(), bucket.skip, counts_all,
                       command(bucket.skip)};
}

}  // namespace kernscope::analysis
