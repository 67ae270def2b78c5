#include "timeline/looks.hpp"

#include <tsl/robin_map.h>

#include <algorithm>

#include "analysis/range_names.hpp"
#include "analysis/replay/call_classes.hpp"
#include "analysis/short_names.hpp"
#include "report/wording.hpp"
#include "support/scattered.hpp"

namespace kernscope::timeline {
namespace {

// Telling more than this many apart would hold up the first picture.
constexpr std::size_t max_distinguished_kernels = 20'000;

bool holds_in_any_case(std::string_view text, std::string_view part) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  const auto is_same = [&](char a, char b) { return lower(a) == lower(b); };
  return part.empty() ||
         std::search(text.begin(), text.end(), part.begin(), part.end(), is_same) != text.end();
}

}  // namespace

Look::Tone tone_of(model::Kind kind, const std::string& name) {
  if (kind == model::Kind::copy || kind == model::Kind::paging) return Look::Tone::copy;
  if (kind == model::Kind::memset) return Look::Tone::memset;
  if (kind != model::Kind::call) return Look::Tone::named;
  const spool::CallClass call = spool::classify_call(name);
  const bool blocks =
      spool::is_wait(call) || (call == spool::CallClass::copy && !name.ends_with("Async"));
  return blocks ? Look::Tone::wait : Look::Tone::named;
}

std::optional<RowKind> row_kind_of(model::Lane lane) {
  switch (lane) {
    case model::Lane::stream: return RowKind::stream;
    case model::Lane::calls: return RowKind::calls;
    case model::Lane::ranges: return RowKind::phases;
    case model::Lane::framework: return RowKind::operators;
    case model::Lane::overhead: return RowKind::overhead;
    case model::Lane::paging: return RowKind::paging;
    default: return std::nullopt;
  }
}

Looks::Looks(const model::Catalog& catalog) : catalog_(&catalog) {
  for (std::size_t cause = 0; cause < std::size(analysis::cause_names); ++cause) {
    const std::string_view meaning = report::meaning_of(static_cast<analysis::Cause>(cause));
    add(RowKind::gaps, {.tone = Look::Tone::gap, .text = std::string(meaning)});
  }
  add(RowKind::utilisation, {.text = "critical path"});

  const analysis::RangeNames range_names(catalog);
  tsl::robin_map<std::uint64_t, LookId> known;
  of_label_.reserve(catalog.labels.size());
  for (const model::Label& label : catalog.labels) {
    const std::optional<RowKind> home = row_kind_of(model::lane_of(label.kind));
    if (!home) {
      of_label_.push_back(critical);
      continue;
    }
    const bool is_range = home == RowKind::phases || home == RowKind::operators;
    const bool is_numbered = (label.flags & model::flag::numbered) != 0;
    const std::uint64_t key = (static_cast<std::uint64_t>(label.kind) * 2 + is_numbered) << 32 |
                              (is_range ? range_names.family(label) : label.name);
    const auto [entry, added] = known.try_emplace(scattered(key), entries_.size());
    of_label_.push_back(entry->second);
    if (!added) continue;
    entries_.push_back({*home, tone_of(label.kind, catalog.strings[label.name]),
                        label.kind == model::Kind::kernel,
                        is_numbered && !range_names.counts(label), is_range ? 0 : label.name,
                        is_range ? range_names.shared_name(label) : ""});
  }
  shorten_kernels();
}

void Looks::shorten_kernels() {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries_) {
    if (entry.is_kernel) names.push_back(catalog_->strings[entry.name]);
  }
  if (names.size() > max_distinguished_kernels) return;
  std::vector<std::string> short_names = analysis::short_names(names);
  auto next = short_names.begin();
  for (Entry& entry : entries_) {
    if (entry.is_kernel) entry.text = std::move(*next++);
  }
}

Look Looks::at(LookId id) const {
  const Entry& entry = entries_.at(id);
  Look look{entry.tone, analysis::Cause::unknown, entry.text};
  if (entry.tone == Look::Tone::gap) look.cause = static_cast<analysis::Cause>(id);
  if (!look.text.empty()) return look;
  const std::string_view name = full_name(id);
  look.text = entry.is_kernel ? analysis::short_names({&name, 1}).front() : std::string(name);
  return look;
}

std::vector<bool> Looks::named(std::string_view name) const {
  std::vector<bool> wanted(size());
  for (LookId id = 0; id < size(); ++id) wanted[id] = !name.empty() && full_name(id) == name;
  return wanted;
}

bool Looks::holds(LookId id, std::string_view text) const {
  return holds_in_any_case(entries_[id].text, text) || holds_in_any_case(full_name(id), text);
}

LookId Looks::of_range(const model::Event& range) {
  const LookId shared = of_label(range.label);
  if (!entries_[shared].number_may_name) return shared;
  std::map<std::int64_t, LookId>& numbers = by_number_[shared];
  if (const auto known = numbers.find(range.extra); known != numbers.end()) return known->second;
  if (numbers.size() < analysis::max_numbers_in_names) {
    return numbers[range.extra] = add(home(shared), {.text = catalog_->full_name(range)});
  }
  for (const auto& [number, look] : numbers) entries_[look].text = entries_[shared].text;
  entries_[shared].number_may_name = false;
  by_number_.erase(shared);
  return shared;
}

LookId Looks::add(RowKind home, Look look) {
  entries_.push_back({.home = home, .tone = look.tone, .text = std::move(look.text)});
  return static_cast<LookId>(entries_.size() - 1);
}

void Looks::set(LookId id, Look look) {
  entries_[id].tone = look.tone;
  entries_[id].text = std::move(look.text);
}

}  // namespace kernscope::timeline
