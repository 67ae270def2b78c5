#pragma once

#include <libelf.h>

#include <memory>
#include <optional>
#include <unordered_map>

#include "record/sites/debug_info.hpp"

namespace kernscope::record {

/// In hex; empty if it has none.
std::string build_id_of(Elf* elf);

/// A program or shared library on disk. If it is gone, or is no longer the build that ran, its
/// addresses stay bare.
class ModuleFile {
 public:
  ModuleFile(std::string path, const std::string& build_id);

  /// The functions at this address, innermost first. There is at least one.
  const Places& places_at(std::uint64_t address);

  /// By the symbol table alone.
  std::string function_at(std::uint64_t address) const;

  /// It has a version in its name and no line tables, as libraries do that come ready-made.
  bool is_packaged_library();

  /// Whether the code at this place has lost its name, although the module has not been stripped:
  /// it then comes from a static library.
  bool is_foreign(const Place& place) const { return has_symbol_table_ && place.function.empty(); }

  bool needs_shared_runtime() const { return needs_shared_runtime_; }

 private:
  using ElfFile = std::unique_ptr<Elf, decltype(&elf_end)>;

  struct Symbol {
    std::uint64_t address, size;
    const char* name;
  };

  static ElfFile open_elf(const std::string& path, const std::string& build_id);
  ElfFile open_debug_file(const std::string& build_id) const;
  void read_sections(Elf* elf);
  std::string symbol_at(std::uint64_t address) const;
  DebugInfo& debug_info();

  std::string path_;
  ElfFile elf_, debug_elf_;
  std::vector<Symbol> symbols_;  // By address.
  bool has_symbol_table_ = false, needs_shared_runtime_ = false;
  std::optional<DebugInfo> debug_info_;
  std::unordered_map<std::uint64_t, Places> places_;
};

}  // namespace kernscope::record
