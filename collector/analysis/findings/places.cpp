#include "analysis/findings/places.hpp"

#include <fmt/core.h>

#include "support/scattered.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_calls_named = 3, max_sequence_text = 100;

// The map looks at a key's low bits, so those depend on the loop too.
std::uint64_t key_for(std::int32_t loop, model::LabelId label) {
  const auto high = static_cast<std::uint32_t>(loop + 1);
  return std::uint64_t{high} << 32 | (label ^ static_cast<std::uint32_t>(scattered(high)));
}

model::LabelId label_in(std::uint64_t key) {
  return static_cast<model::LabelId>(key ^ scattered(key >> 32));
}

std::int64_t loop_in(std::uint64_t key) {
  return static_cast<std::int64_t>(key >> 32) - 1;
}

}  // namespace

void Places::add(const Step& step, Ns weight) {
  ++count_;
  total_ += weight;
  Sum& sum = by_call_and_loop_[key_for(step.loop, step.call.label)];
  ++sum.count;
  sum.weight += weight;
  by_phase_[step.phase] += weight;
  by_operator_[step.framework_op] += weight;
  if (!step.work.empty()) {
    ++launches_;
    by_operation_[evidence_.catalog.label(step.work.front().operation->event).name] += weight;
  }
}

const Loop* Places::loop() const {
  std::map<std::int64_t, Ns> by_loop;
  for (const auto& [key, sum] : by_call_and_loop_) by_loop[loop_in(key)] += sum.weight;
  const std::int64_t index = by_loop.empty() ? model::unknown : heaviest(by_loop);
  return index != model::unknown ? &evidence_.summary.loops[index] : nullptr;
}

std::string Places::where() const {
  if (count_ == 0) return "";
  std::map<std::string, Ns> by_site;
  for (const auto& [key, sum] : by_call_and_loop_) {
    const model::SiteId site = evidence_.catalog.labels[label_in(key)].site;
    if (site != 0) by_site[evidence_.names.site(site)] += sum.weight;
  }
  if (!by_site.empty()) return heaviest(by_site);

  std::map<std::string, Ns> by_operator;
  for (const auto& [node, weight] : by_operator_) {
    by_operator[node != model::unknown
                    ? evidence_.operators.name(static_cast<PhaseTree::Node>(node))
                    : ""] += weight;
  }
  std::vector<std::string> parts;
  if (const auto phase = heaviest(by_phase_); phase != model::unknown) {
    parts.push_back(evidence_.phases.name(static_cast<PhaseTree::Node>(phase)));
  }
  if (const std::string name = heaviest(by_operator);
      !name.empty() && by_operator[name] * 2 >= total_) {
    parts.push_back(name);
  } else if (launches_ == count_ && by_operation_.at(heaviest(by_operation_)) * 2 > total_) {
    parts.push_back(evidence_.names.operation(evidence_.catalog.strings[heaviest(by_operation_)]));
  } else if (const Loop* main = loop(); main != nullptr && !main->kernels.empty()) {
    parts.push_back("the loop of " + evidence_.names.operation(main->kernels.front()));
  }
  return parts.size() == 2 ? parts[0] + ", " + parts[1] : parts.empty() ? "" : parts[0];
}

std::string Places::census() const {
  const Loop* main = loop();
  std::map<std::string, Ns> weights;
  std::map<std::string, std::int64_t> counts;
  for (const auto& [key, sum] : by_call_and_loop_) {
    if (main != nullptr && loop_in(key) != main - evidence_.summary.loops.data()) continue;
    const std::string& name =
        evidence_.catalog.strings[evidence_.catalog.labels[label_in(key)].name];
    weights[name] += sum.weight;
    counts[name] += sum.count;
  }
  const std::int64_t iterations = main != nullptr ? main->iterations : 1;
  // The first and the last iteration may each hold a call more or fewer.
  const bool is_regular = main != nullptr && counts[heaviest(weights)] * 2 >= iterations;
  std::vector<std::string> items;
  while (!weights.empty() && items.size() < max_calls_named) {
    const std::string name = weights.extract(heaviest(weights)).key();
    const std::int64_t count =
        is_regular ? (counts[name] + iterations / 2) / iterations : counts[name];
    if (count > 0) items.push_back(count_text(count) + " " + name);
  }
  const std::string subject = is_regular        ? "Each of " + count_of(iterations, "iteration")
                              : main != nullptr ? "A loop of " + count_of(iterations, "iteration")
                                                : "The run";
  return subject + " has " + listed(items);
}

std::string sequence_of(const Loop& loop, const Names& names) {
  std::string text;
  for (auto first = loop.operations.begin(); first != loop.operations.end();) {
    if (text.size() > max_sequence_text) return text + " and more";
    const auto after =
        std::find_if(first, loop.operations.end(), [&](auto& name) { return name != *first; });
    text += text.empty() ? "" : " > ";
    if (after - first > 1) text += fmt::format("{} x ", after - first);
    text += *first == "memcpy DtoH" ? "read" : names.operation(*first);
    first = after;
  }
  return text;
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    text += (index == 0 ? "" : index + 1 == items.size() ? " and " : ", ") + items[index];
  }
  return text;
}

}  // namespace kernscope::analysis
