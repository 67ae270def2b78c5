#include "report/advice.hpp"

#include <fmt/format.h>

#include <climits>
#include <map>

#include "report/highlights.hpp"
#include "report/shape_text.hpp"
#include "report/style.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Finding;
using Findings = std::vector<const Finding*>;

constexpr int indent = 3, body_width = default_columns - indent;
constexpr std::size_t max_body_lines = 4, max_titles_alone = 3;
constexpr int max_place_width = 48, max_price_width = 24, min_evidence_width = 40;

bool is_about_timer(const Finding& finding) {
  return finding.id == "unsynchronized-timer" || finding.id == "inherited-wait" ||
         finding.id == "startup-in-timing";
}

Findings first_of_each_id(const Findings& findings) {
  Findings firsts;
  for (const Finding* finding : findings) {
    if (std::ranges::count(firsts, finding->id, &Finding::id) == 0) firsts.push_back(finding);
  }
  return firsts;
}

std::string side_by_side(std::string_view left, std::string_view right) {
  const int room = default_columns - width_of(right);
  return padded_right(clipped(left, room - 1), room).append(right);
}

// With the place first, unless the evidence names it.
std::string placed_evidence(const Finding& finding, int place_width) {
  std::string evidence = printable(finding.evidence);
  const std::string where = printable(finding.where);
  const bool is_named = is_about_timer(finding) || evidence.find(where) != std::string::npos;
  return is_named ? evidence : fmt::format("{}: {}", clipped(where, place_width), evidence);
}

void add_indented(Lines& lines, const Lines& body) {
  for (const std::string& line : body) lines.push_back(std::string(indent, ' ') + line);
}

// Without the last step of a sequence, else the last sentence, else a few letters.
std::string shortened(std::string text) {
  constexpr std::string_view step = " > ", more_steps = " > ...";
  if (text.ends_with(more_steps)) text.resize(text.size() - more_steps.size());
  if (const std::size_t last = text.rfind(step); last != std::string::npos) {
    return text.substr(0, last).append(more_steps);
  }
  if (const std::size_t last = text.rfind(". "); last != std::string::npos) {
    return text.substr(0, last + 1);
  }
  return clipped_at_end(text, width_of(text) - 4);
}

// A command follows the words on a line of its own. It is never cut, as it is there to be pasted.
std::string_view command_in(const Finding& finding) {
  const std::size_t start = finding.advice.find('\n');
  if (finding.id != "dominant-kernel" || start == std::string::npos) return "";
  return std::string_view(finding.advice).substr(start + 1);
}

std::string words_of_advice(const Finding& finding) {
  const std::string& advice = finding.advice;
  return printable(command_in(finding).empty() ? advice : advice.substr(0, advice.find('\n')));
}

// The evidence gives way to the advice.
Lines brief_body(const Findings& entry) {
  const Findings told = first_of_each_id(entry);
  std::string evidence;
  for (const Finding* finding : told) {
    evidence += (evidence.empty() ? "" : " ") + placed_evidence(*finding, max_place_width);
  }
  std::string advice = words_of_advice(*entry.front());
  if (const auto others = std::ssize(entry) - std::ssize(told); others > 0) {
    advice = fmt::format("Likewise {}. {}", count_of(others, "other timer"), advice);
  }
  advice.insert(0, " ");
  evidence = clipped_at_end(evidence, body_width * static_cast<int>(max_body_lines));
  Lines lines = wrapped_sentences(evidence + advice, body_width);
  while (lines.size() > max_body_lines && width_of(evidence) > min_evidence_width) {
    evidence = shortened(evidence);
    lines = wrapped_sentences(evidence + advice, body_width);
  }
  lines.resize(std::min(lines.size(), max_body_lines));
  Lines command = command_lines(command_in(*entry.front()), body_width);
  const auto is_wide = [](const std::string& line) { return width_of(line) > body_width; };
  if (command.size() > max_body_lines || std::ranges::any_of(command, is_wide)) {
    command = {"--print-findings has the command."};
  }
  lines.insert(lines.end(), command.begin(), command.end());
  return lines;
}

std::string title_of(const Findings& entry) {
  const std::string title = printable(entry.front()->title);
  return entry.size() > 1 && title.ends_with("timer") ? title + 's' : title;
}

}  // namespace

std::string_view no_advice(const analysis::Summary& summary) {
  if (!summary.complete) return "Nothing stands out in what was recorded.";
  if (startup_dominates(summary))
    return "Nothing stands out, apart from start-up: that is paid once.";
  return idle_matters(summary)
             ? "Nothing stands out: no known fix is predicted to save much."
             : "Nothing stands out. The GPU is kept busy, so look at the work that it does.";
}

Advice::Advice(const Report& report) : report_(report) {
  std::map<std::string_view, std::size_t> entry_of_cure;
  for (const Finding& finding : report.summary.findings) {
    if (finding.id == "incomplete") continue;
    std::size_t entry = entries_.size();
    if (is_about_timer(finding)) entry = entry_of_cure.emplace(finding.advice, entry).first->second;
    if (entry == entries_.size()) entries_.emplace_back();
    entries_[entry].push_back(&finding);
  }
}

std::size_t Advice::size() const {
  return std::max<std::size_t>(entries_.size(), report_.summary.devices.empty() ? 0 : 1);
}

Lines Advice::header() const {
  const Screen& screen = report_.options.screen;
  if (entries_.empty()) {
    return {styled("WHAT TO CHANGE", Style::bold, screen), std::string(no_advice(report_.summary))};
  }
  return {styled(side_by_side("WHAT TO CHANGE", "estimated saving"), Style::bold, screen)};
}

std::vector<std::size_t> Advice::overlapping(const Entry& entry) const {
  std::vector<std::size_t> numbers;
  for (std::size_t other = 0; other < entries_.size(); ++other) {
    if (std::ranges::count(entry.front()->overlaps, entries_[other].front()->id) > 0) {
      numbers.push_back(other + 1);
    }
  }
  return numbers;
}

std::string Advice::price(const Entry& entry) const {
  const Finding& finding = *entry.front();
  if (finding.saving == 0) return is_about_timer(finding) ? "none" : "unknown";
  const std::vector<std::size_t> numbers = overlapping(entry);
  std::string saving = duration_text(finding.saving);
  if (numbers.empty()) return saving;
  const std::string text = fmt::format("(overlaps {}) {}", fmt::join(numbers, ","), saving);
  return width_of(text) <= max_price_width ? text : "(overlaps) " + saving;
}

std::string Advice::headline(std::size_t index) const {
  const Entry& entry = entries_[index];
  const std::string title = title_of(entry);
  std::vector<std::string_view> ids;
  for (const Finding* finding : first_of_each_id(entry)) ids.push_back(finding->id);
  const std::string tags = fmt::format(" [{}]", fmt::join(ids, ", ")), right = price(entry);
  const int room = default_columns - width_of(tags) - width_of(right) - 1;
  return side_by_side(clipped_at_end(fmt::format("{}. {}", index + 1, title), room) + tags, right);
}

Lines Advice::brief(std::size_t count) const {
  Lines lines = header();
  const std::size_t listed = std::min(entries_.size(), count + max_titles_alone);
  for (std::size_t index = 0; index < listed; ++index) {
    lines.push_back(headline(index));
    if (index < count) add_indented(lines, brief_body(entries_[index]));
  }
  if (listed < entries_.size()) {
    lines.push_back(fmt::format("... and {} more", entries_.size() - listed));
  }
  return lines;
}

std::vector<Advice::Card> Advice::cards() const {
  constexpr std::size_t max_told = 4;
  std::vector<Card> cards;
  for (const Entry& entry : entries_) {
    const Finding& first = *entry.front();
    Card& card = cards.emplace_back(Card{title_of(entry), "", "", words_of_advice(first), &first,
                                         std::string(command_in(first))});
    if (first.saving > 0) card.gain = "Saves about " + duration_text(first.saving);
    if (const auto numbers = overlapping(entry); !numbers.empty()) {
      card.gain += fmt::format(", overlapping with {}", fmt::join(numbers, ", "));
    }
    for (std::size_t told = 0; told < std::min(entry.size(), max_told); ++told) {
      card.evidence += (told > 0 ? " " : "") + placed_evidence(*entry[told], max_place_width);
    }
    if (card.evidence.starts_with("the ")) card.evidence[0] = 'T';
    if (entry.size() > max_told) {
      card.evidence +=
          fmt::format(" Likewise {}.", count_of(std::ssize(entry) - max_told, "other timer"));
    }
  }
  return cards;
}

Lines Advice::full() const {
  Lines lines = header();
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    lines.push_back(headline(index));
    for (const Finding* finding : entries_[index]) {
      add_indented(lines, wrapped_sentences(placed_evidence(*finding, INT_MAX), body_width));
    }
    add_indented(lines, wrapped_sentences(words_of_advice(*entries_[index].front()), body_width));
    add_indented(lines, command_lines(command_in(*entries_[index].front()), body_width));
  }
  return lines;
}

}  // namespace kernscope::report
