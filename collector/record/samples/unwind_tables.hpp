#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/samples/remote_memory.hpp"

namespace kernscope::record {

/// How to get from a frame to its caller's, on x86-64. The frame ends above its return address.
struct UnwindRule {
  enum class Base { none, stack_pointer, frame_pointer };

  Base base = Base::none;
  std::int64_t size = 0;                 // From the base to the frame's end.
  std::int64_t saved_frame_pointer = 0;  // From the frame's end; 0 if it is left alone.
};

/// A module's .eh_frame. libtrace's unwinder asks libgcc, which knows only its own process.
class UnwindTables {
 public:
  /// `size` is that of the mapping, which only the kernel's own module needs.
  UnwindTables(std::string path, std::size_t size);

  const std::string& path() const { return path_; }
  const std::string& build_id() const { return build_id_; }

  /// The address that the module's own tables give to the code at this offset in the file.
  Address address_of(std::uint64_t file_offset) const;

  const UnwindRule& rule_at(Address address);

 private:
  UnwindRule read_rule(Address address) const;

  std::string path_, build_id_, image_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> tables_{nullptr, dwarf_cfi_end};
  std::vector<GElf_Phdr> code_;
  std::unordered_map<Address, UnwindRule> rules_;
};

}  // namespace kernscope::record
