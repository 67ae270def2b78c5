#include "record/sites/debug_info.hpp"

#include <dwarf.h>
#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "support/text.hpp"

namespace kernscope::record {
namespace {

// Keeps a damaged file from exhausting the stack, or leading round in circles.
constexpr int max_depth = 200;

const char* text_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &found));
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, attribute, &found), &number);
  return number;
}

bool follow(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formref_die(dwarf_attr(&entry, attribute, &found), &entry) != nullptr;
}

Place place_in(Dwarf_Die& unit, const char* file, Dwarf_Word line) {
  if (file == nullptr) return {};
  const char* folder = text_of(unit, DW_AT_comp_dir);
  return {(std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal(),
          static_cast<int>(line)};
}

Place place_of_call(Dwarf_Die& inlined) {
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_diecu(&inlined, &unit, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  return place_in(unit, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr),
                  number_of(inlined, DW_AT_call_line));
}

// The function, and those inlined into it at this address, outermost first.
std::vector<Dwarf_Die> inlining_at(Dwarf_Die function, std::uint64_t address) {
  std::vector<Dwarf_Die> chain{function};
  Dwarf_Die entry;
  for (bool more = dwarf_child(&function, &entry) == 0; more;) {
    if (dwarf_haspc(&entry, address) == 1) {
      if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) chain.push_back(entry);
      more = dwarf_child(&entry, &entry) == 0;
    } else {
      more = dwarf_siblingof(&entry, &entry) == 0;
    }
  }
  return chain;
}

// The class of a lambda has no name. Its line tells it from the others in its function.
std::string own_name(Dwarf_Die& entry) {
  if (const char* name = dwarf_diename(&entry)) return name;
  if (dwarf_tag(&entry) == DW_TAG_namespace) return "(anonymous namespace)";
  return fmt::format("{{lambda:{}}}", number_of(entry, DW_AT_decl_line));
}

}  // namespace

DebugInfo::DebugInfo(Elf* elf)
    : dwarf_(elf != nullptr ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr, dwarf_end) {
  // Clang writes no table of the units' addresses, so libdw's own lookup would find nothing.
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
    add_spans(entry, units_);
  }
}

void DebugInfo::add_spans(Dwarf_Die entry, Spans& spans) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;) {
    // Code that the linker has discarded is left at 0.
    if (start != 0 && end > start) spans.try_emplace(start, Span{end, entry});
  }
}

const DebugInfo::Span* DebugInfo::find(const Spans& spans, std::uint64_t address) {
  auto after = spans.upper_bound(address);
  if (after == spans.begin() || address >= (--after)->second.end) return nullptr;
  return &after->second;
}

void DebugInfo::index_functions(Dwarf_Die parent, const std::string& scope, int depth) {
  Dwarf_Die entry;
  if (depth == max_depth || dwarf_child(&parent, &entry) != 0) return;
  do {
    switch (dwarf_tag(&entry)) {
      case DW_TAG_subprogram:
        add_spans(entry, functions_);
        if (dwarf_hasattr(&entry, DW_AT_name) != 0 &&
            dwarf_hasattr(&entry, DW_AT_linkage_name) == 0) {
          names_[entry.addr] = scope + own_name(entry);
        }
        [[fallthrough]];
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
        if (dwarf_haschildren(&entry) != 0) {
          index_functions(entry, scope + own_name(entry) + "::", depth + 1);
        }
        break;
      case DW_TAG_lexical_block: index_functions(entry, scope, depth + 1); break;
      default: break;
    }
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

std::string DebugInfo::name_of(Dwarf_Die function) const {
  const char* symbol = text_of(function, DW_AT_linkage_name);
  if (symbol != nullptr && std::string_view(symbol).starts_with("_Z")) {
    return demangled(symbol, Parameters::dropped);
  }
  const char* plain = dwarf_diename(&function);
  for (int depth = 0; depth < max_depth; ++depth) {
    if (const auto known = names_.find(function.addr); known != names_.end()) return known->second;
    if (!follow(function, DW_AT_abstract_origin) && !follow(function, DW_AT_specification)) break;
  }
  return plain != nullptr ? plain : "";
}

Places DebugInfo::places_at(std::uint64_t address) {
  const Span* span = find(units_, address);
  if (span == nullptr) return {};
  Dwarf_Die unit = span->entry;
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
  if (indexed_units_.insert(unit.addr).second) {
    // With -gsplit-dwarf the functions are described in a file of their own.
    Dwarf_Die split{};
    dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    index_functions(split.addr != nullptr ? split : unit, "", 0);
  }

  Places places{place_in(unit, dwarf_linesrc(row, nullptr, nullptr), line)};
  const Span* function = find(functions_, address);
  if (function == nullptr) return places;
  for (auto chain = inlining_at(function->entry, address); !chain.empty(); chain.pop_back()) {
    places.back().function = name_of(chain.back());
    if (chain.size() > 1) places.push_back(place_of_call(chain.back()));
  }
  return places;
}

}  // namespace kernscope::record
