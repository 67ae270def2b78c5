// SQLite does not notice a changed byte within a row, which would give a wrong total. These sums
// are for such accidents: any change to one number changes its sum.
#pragma once

#include "model/block.hpp"

namespace kernscope::store {

std::int64_t checksum_of(std::string_view bytes);

class Checksums {
 public:
  /// Takes in the labels and tracks that are new.
  void follow(const model::Catalog& catalog);

  /// Covers the events' labels and tracks too, but no text.
  std::int64_t of(std::span<const model::Event> events) const;

 private:
  struct LabelSum {
    std::uint64_t sum;
    bool covers_value;
  };

  std::vector<LabelSum> labels_;
  std::vector<std::uint64_t> tracks_;
};

}  // namespace kernscope::store
