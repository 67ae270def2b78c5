#pragma once

#include <algorithm>

#include "analysis/loops/paged.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis::looping {

/// Operations with the same name count as the same.
using Symbol = model::StringId;

/// Operations `begin` up to, but without, `end`.
struct Span {
  Index begin = 0, end = 0;

  Index size() const { return end - begin; }
  Index overlap(const Span& other) const {
    return std::max<Index>(0, std::min(end, other.end) - std::max(begin, other.begin));
  }
};

inline std::uint64_t mix(std::uint64_t hash, std::uint64_t more) {
  const std::uint64_t product = (hash + more + 1) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

/// All that the search reads of most operations.
struct Step {
  Symbol symbol : 30;
  std::uint32_t turn : 1;      // Its name differs from the one before it on its stream.
  std::uint32_t foreseen : 1;  // A turn that the stream took the last time that it was here.
};

struct Detail {
  model::Ns start, end;
  std::int64_t correlation;
  std::uint32_t size;  // Grid x, or the low bits of the bytes.
  model::LabelId label;
};

/// The GPU operations of one process, in time order.
struct Sequence {
  Sequence(const model::Catalog& of, PageFile& file) : catalog(of), steps(file), details(file) {}

  Symbol operator[](Index index) const { return steps[index].symbol; }
  const model::Label& label(Index index) const { return catalog.labels[details[index].label]; }

  /// Equal for spans that hold the same symbols in the same order.
  std::uint64_t fingerprint(Span span) const {
    std::uint64_t hash = 0;
    steps.scan(span.begin, span.end, [&](Index, Step step) {
      hash = mix(hash, step.symbol);
      return true;
    });
    return hash;
  }

  const model::Catalog& catalog;
  Paged<Step> steps;
  Paged<Detail> details;
};

/// Guesses each stream's next name from its last two. Programs are easy to foresee, however their
/// streams interleave, and chance is not.
class Forecast {
 public:
  explicit Forecast(const model::Catalog& catalog) : streams_(catalog.tracks.size()) {}

  Step step(model::TrackId stream, Symbol symbol) {
    auto& [before, last] = streams_[stream];
    Step step{symbol & 0x3fffffff, 0, 0};
    if (symbol == last) return step;
    Symbol& after_two = next_[mix(mix(0, before), last) % table_size];
    Symbol& after_one = next_[mix(0, last) % table_size];
    step.turn = 1;
    step.foreseen = (after_two != 0 ? after_two : after_one) == symbol;
    after_two = after_one = symbol;
    before = std::exchange(last, symbol);
    return step;
  }

 private:
  static constexpr std::size_t table_size = 1 << 16;

  std::vector<std::pair<Symbol, Symbol>> streams_;
  std::vector<Symbol> next_ = std::vector<Symbol>(table_size);
};

/// A set of small numbers that is emptied in constant time.
class Marks {
 public:
  explicit Marks(std::size_t size) : rounds_(size) {}

  void clear() { ++round_; }
  bool has(std::size_t item) const { return rounds_[item] == round_; }

  /// Whether it is new.
  bool add(std::size_t item) { return std::exchange(rounds_[item], round_) != round_; }

 private:
  std::vector<std::uint64_t> rounds_;
  std::uint64_t round_ = 1;
};

}  // namespace kernscope::analysis::looping
