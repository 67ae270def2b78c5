#include "record/samples/unwind_tables.hpp"

#include <dwarf.h>
#include <fcntl.h>
#include <sys/auxv.h>

#include "record/sites/module_file.hpp"
#include "support/file.hpp"

namespace kernscope::record {
namespace {

constexpr int frame_pointer = 6, stack_pointer = 7, return_address = 16;  // DWARF's numbers.

// From the frame's end; 0 unless the register is saved in the frame.
std::int64_t saved_at(Dwarf_Frame* frame, int number) {
  Dwarf_Op room[3], *steps = nullptr;
  std::size_t count = 0;
  const bool is_saved = dwarf_frame_register(frame, number, room, &steps, &count) == 0 &&
                        count == 2 && steps[0].atom == DW_OP_call_frame_cfa &&
                        steps[1].atom == DW_OP_plus_uconst;
  return is_saved ? static_cast<std::int64_t>(steps[1].number) : 0;
}

}  // namespace

UnwindTables::UnwindTables(std::string path, std::size_t size) : path_(std::move(path)) {
  elf_version(EV_CURRENT);
  Descriptor file;
  if (const auto* own = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));
      path_ == "[vdso]" && own != nullptr) {
    image_.assign(own, size);
    elf_.reset(elf_memory(image_.data(), image_.size()));
  } else if (path_.starts_with('/') && !path_.starts_with("/dev/nvidia")) {
    // Only the parts that are asked for get read.
    file = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (file) elf_.reset(elf_begin(file.get(), ELF_C_READ, nullptr));
  }
  if (!elf_) return;
  build_id_ = build_id_of(elf_.get());
  tables_.reset(dwarf_getcfi_elf(elf_.get()));
  GElf_Phdr part;
  for (int index = 0; gelf_getphdr(elf_.get(), index, &part) != nullptr; ++index) {
    if (part.p_type == PT_LOAD && (part.p_flags & PF_X) != 0) code_.push_back(part);
  }
  if (file) elf_cntl(elf_.get(), ELF_C_FDDONE);
}

Address UnwindTables::address_of(std::uint64_t file_offset) const {
  for (const GElf_Phdr& part : code_) {
    const std::uint64_t into = file_offset - part.p_offset;
    if (into < part.p_filesz) return part.p_vaddr + into;
  }
  return 0;
}

const UnwindRule& UnwindTables::rule_at(Address address) {
  const auto [entry, added] = rules_.try_emplace(address);
  if (added) entry->second = read_rule(address);
  return entry->second;
}

UnwindRule UnwindTables::read_rule(Address address) const {
  using Base = UnwindRule::Base;
  Dwarf_Frame* found = nullptr;
  if (dwarf_cfi_addrframe(tables_.get(), address, &found) != 0) return {};
  const std::unique_ptr<Dwarf_Frame, decltype(&free)> frame(found, free);
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (saved_at(found, return_address) != -8 || dwarf_frame_cfa(found, &steps, &count) != 0) {
    return {};
  }
  // The linker's stubs have one formula for all of them, and no frame.
  if (count > 2 && steps[0].atom == DW_OP_breg7) return {Base::stack_pointer, 8};
  if (count != 1 || steps[0].atom != DW_OP_bregx) return {};
  const Base base = steps[0].number == stack_pointer   ? Base::stack_pointer
                    : steps[0].number == frame_pointer ? Base::frame_pointer
                                                       : Base::none;
  return {base, static_cast<std::int64_t>(steps[0].number2), saved_at(found, frame_pointer)};
}

}  // namespace kernscope::record
