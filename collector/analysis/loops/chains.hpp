#pragma once

#include <functional>

#include "analysis/loops/census.hpp"

namespace kernscope::analysis::looping {

/// The operations from one marker up to the next.
struct Piece {
  Span span;
  std::uint64_t fingerprint = 0;
  Index symbols = 0;  // Distinct ones.
};

/// Pieces in a row, each much like the one before it.
struct Chain {
  Marker marker;
  Index pieces = 0;
  Piece first, second, last_but_one, last;
  Piece typical;        // The most common, if one is in the majority.
  Index changes = 0;    // Pieces that are not the same as the one before.
  double likeness = 0;  // Summed over the links between pieces, each 0 to 1.
  double squares = 0;   // Of the pieces' lengths.
  Index shortest = 0, longest = 0;

  Span span() const { return {first.span.begin, last.span.end}; }

  double mean_likeness() const {
    return pieces < 2 ? 1 : likeness / static_cast<double>(pieces - 1);
  }

  /// The standard deviation of the pieces' lengths, as a share of their mean.
  double spread() const;
};

class ChainFinder {
 public:
  explicit ChainFinder(std::size_t symbols) : last_piece_(symbols) {}

  void find(const Sequence& sequence, const Census& census, Marker marker,
            const std::function<void(const Chain&)>& found);

 private:
  std::vector<Index> last_piece_;  // By symbol: the number of the last piece that held it.
  Index piece_number_ = 0;
};

}  // namespace kernscope::analysis::looping
