#include "analysis/loops/chains.hpp"

#include <cmath>

namespace kernscope::analysis::looping {
namespace {

// In so short a body, one variant changes half of it.
constexpr Index few_symbols = 4;

class ChainBuilder {
 public:
  explicit ChainBuilder(Marker marker) { chain_.marker = marker; }

  const Chain& chain() const { return chain_; }

  void restart(const Piece& piece) {
    const Index length = piece.span.size();
    chain_ = {.marker = chain_.marker, .first = piece, .last = piece, .shortest = length};
    votes_ = 0;
    add(piece, 0);
  }

  void add(const Piece& piece, double likeness) {
    const Index length = piece.span.size();
    if (++chain_.pieces <= 2) chain_.second = piece;
    chain_.changes += piece.fingerprint != chain_.last.fingerprint;
    chain_.last_but_one = std::exchange(chain_.last, piece);
    chain_.likeness += likeness;
    chain_.squares += static_cast<double>(length) * static_cast<double>(length);
    chain_.shortest = std::min(chain_.shortest, length);
    chain_.longest = std::max(chain_.longest, length);

    // Boyer and Moore's majority vote.
    if (votes_ == 0) chain_.typical = piece;
    votes_ += piece.fingerprint == chain_.typical.fingerprint ? 1 : -1;
  }

 private:
  Chain chain_;
  Index votes_ = 0;
};

/// Whether the step from one piece to the next is no final one, as from one loop to another: all
/// of the old piece comes back later, or all of the new one has been here before.
bool alternate(const Sequence& sequence, const Census& census, Span old_piece, Span new_piece) {
  bool returns = true, returned = true;
  for (Index at = old_piece.begin; returns && at < old_piece.end; ++at) {
    returns = census.of(sequence[at]).last >= new_piece.begin;
  }
  for (Index at = new_piece.begin; !returns && returned && at < new_piece.end; ++at) {
    returned = census.of(sequence[at]).first < new_piece.begin;
  }
  return returns || returned;
}

bool linked(const Sequence& sequence, const Census& census, const Piece& old_piece,
            const Piece& new_piece, double likeness) {
  if (likeness >= 0.7) return true;
  const Index old_size = old_piece.span.size(), new_size = new_piece.span.size();
  if (likeness < 0.4 || std::max(old_size, new_size) > 8 * std::min(old_size, new_size))
    return false;
  return likeness > 0.5 || (new_piece.symbols <= few_symbols &&
                            alternate(sequence, census, old_piece.span, new_piece.span));
}

}  // namespace

double Chain::spread() const {
  const auto count = static_cast<double>(pieces);
  const double mean = static_cast<double>(span().size()) / count;
  return std::sqrt(std::max(0.0, squares / count - mean * mean)) / mean;
}

void ChainFinder::find(const Sequence& sequence, const Census& census, Marker marker,
                       const std::function<void(const Chain&)>& found) {
  const Span span = census.of(marker.symbol).span();
  ChainBuilder builder(marker);
  const Chain& chain = builder.chain();
  ++piece_number_;
  for (Index begin = span.begin;;) {
    const Index end = marker.next(sequence, begin, span.end);
    if (end == span.end) break;
    Piece piece{{std::exchange(begin, end), end}};
    const Index number = ++piece_number_;
    Index shared = 0;
    sequence.steps.scan(piece.span.begin, end, [&](Index, Step step) {
      const Symbol symbol = step.symbol;
      piece.fingerprint = mix(piece.fingerprint, symbol);
      const Index held_by = std::exchange(last_piece_[symbol], number);
      piece.symbols += held_by != number;
      shared += held_by == number - 1;
      return true;
    });

    // Sets of symbols are compared, so that neither order nor inner trip counts matter.
    const double likeness =
        static_cast<double>(2 * shared) / static_cast<double>(piece.symbols + chain.last.symbols);
    if (linked(sequence, census, chain.last, piece, likeness)) {
      builder.add(piece, likeness);
      continue;
    }
    if (chain.pieces > 0) found(chain);
    builder.restart(piece);
  }
  if (chain.pieces > 0) found(chain);
}

}  // namespace kernscope::analysis::looping
