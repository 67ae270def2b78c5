#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "record/sites/place.hpp"

namespace kernscope::record {

/// A module's DWARF. Only the compilation units that are asked about are read.
class DebugInfo {
 public:
  /// `elf` may be null, and must outlive this.
  explicit DebugInfo(Elf* elf);

  bool empty() const { return units_.empty(); }

  /// The functions at this address, innermost first; none if no line table covers it.
  Places places_at(std::uint64_t address);

 private:
  struct Span {
    std::uint64_t end;
    Dwarf_Die entry;
  };
  using Spans = std::map<std::uint64_t, Span>;  // By start.

  static void add_spans(Dwarf_Die entry, Spans& spans);
  static const Span* find(const Spans& spans, std::uint64_t address);
  void index_functions(Dwarf_Die parent, const std::string& scope, int depth);
  std::string name_of(Dwarf_Die function) const;

  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_;
  Spans units_, functions_;
  std::unordered_set<const void*> indexed_units_;
  std::unordered_map<const void*, std::string> names_;  // Of functions without a linkage name.
};

}  // namespace kernscope::record
