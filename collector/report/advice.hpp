// The findings as text: what to change.
#pragma once

#include "report/cells.hpp"
#include "report/formats.hpp"

namespace kernscope::report {

/// What is said in place of advice if there is none.
std::string_view no_advice(const analysis::Summary& summary);

/// Wrong timers with one cure make one entry. Missing data makes none, as it heads the report.
class Advice {
 public:
  explicit Advice(const Report& report);

  /// At least 1 if a GPU worked: that nothing stands out is worth saying too.
  std::size_t size() const;

  /// The header, `count` entries in a few lines each, and the titles of the next ones.
  Lines brief(std::size_t count) const;

  /// The header and every finding, with nothing cut.
  Lines full() const;

  /// An entry for a window, which wraps its text itself.
  struct Card {
    std::string title, gain, evidence, advice;
    const analysis::Finding* finding;  // The first of them.
    std::string command;               // To go on with; mostly empty.
  };
  std::vector<Card> cards() const;

 private:
  using Entry = std::vector<const analysis::Finding*>;

  std::vector<std::size_t> overlapping(const Entry& entry) const;  // Their numbers.

  Lines header() const;
  std::string headline(std::size_t index) const;
  std::string price(const Entry& entry) const;

  const Report& report_;
  std::vector<Entry> entries_;
};

}  // namespace kernscope::report
