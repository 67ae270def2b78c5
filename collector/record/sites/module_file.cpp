#include "record/sites/module_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "spool/site_text.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

}  // namespace

std::string build_id_of(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = std::max<ssize_t>(0, dwelf_elf_gnu_build_id(elf, &bytes));
  std::string id;
  for (const unsigned char byte : std::span(static_cast<const unsigned char*>(bytes), size)) {
    id += fmt::format("{:02x}", byte);
  }
  return id;
}

ModuleFile::ModuleFile(std::string path, const std::string& build_id)
    : path_(std::move(path)),
      elf_(open_elf(path_, build_id)),
      debug_elf_(open_debug_file(build_id)) {
  read_sections(elf_.get());
  read_sections(debug_elf_.get());
  std::ranges::stable_sort(symbols_, {}, &Symbol::address);
}

ModuleFile::ElfFile ModuleFile::open_elf(const std::string& path, const std::string& build_id) {
  elf_version(EV_CURRENT);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  // A copy cannot be cut short under us, as a mapped file can, but a huge one would fill the
  // memory.
  constexpr off_t max_copied_bytes = 64 << 20;
  const bool is_huge = file && lseek(file.get(), 0, SEEK_END) > max_copied_bytes;
  ElfFile elf(
      file ? elf_begin(file.get(), is_huge ? ELF_C_READ_MMAP : ELF_C_READ, nullptr) : nullptr,
      elf_end);
  if (elf && (elf_kind(elf.get()) != ELF_K_ELF || elf_cntl(elf.get(), ELF_C_FDREAD) != 0 ||
              (!build_id.empty() && build_id_of(elf.get()) != build_id))) {
    elf.reset();
  }
  return elf;
}

// Only this machine's files are asked: libdw's own search may go to the network.
ModuleFile::ElfFile ModuleFile::open_debug_file(const std::string& build_id) const {
  GElf_Word checksum = 0;
  const char* name = elf_ ? dwelf_elf_gnu_debuglink(elf_.get(), &checksum) : nullptr;
  if (name != nullptr && !build_id.empty() && !spool::is_installed(path_)) {
    const fs::path folder = fs::path(path_).parent_path();
    for (const fs::path& path : {folder / name, folder / ".debug" / name}) {
      if (ElfFile elf = open_elf(path, build_id)) return elf;
    }
  }
  return {nullptr, elf_end};
}

void ModuleFile::read_sections(Elf* elf) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
      Elf_Data* data = elf_getdata(section, nullptr);
      has_symbol_table_ |= header.sh_type == SHT_SYMTAB;
      GElf_Sym symbol;
      for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
        const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name != nullptr) symbols_.push_back({symbol.st_value, symbol.st_size, name});
      }
    } else if (header.sh_type == SHT_DYNAMIC) {
      Elf_Data* data = elf_getdata(section, nullptr);
      GElf_Dyn entry;
      for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
        if (entry.d_tag != DT_NEEDED) continue;
        const char* name = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
        needs_shared_runtime_ |= name != nullptr && std::string_view(name).starts_with("libcudart");
      }
    }
  }
}

std::string ModuleFile::symbol_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (after == symbols_.begin() || address - after[-1].address >= after[-1].size) return "";
  // The compiler's copies and parts of a function have endings such as .cold and .isra.0.
  const std::string_view name = after[-1].name;
  return std::string(name.substr(0, name.find_first_of(".@")));
}

std::string ModuleFile::function_at(std::uint64_t address) const {
  return demangled(symbol_at(address), Parameters::dropped);
}

DebugInfo& ModuleFile::debug_info() {
  return debug_info_ ? *debug_info_
                     : debug_info_.emplace(debug_elf_ ? debug_elf_.get() : elf_.get());
}

bool ModuleFile::is_packaged_library() {
  return fs::path(path_).filename().string().find(".so.") != std::string::npos &&
         debug_info().empty();
}

const Places& ModuleFile::places_at(std::uint64_t address) {
  Places& places = places_[address];
  if (!places.empty()) return places;
  places = debug_info().places_at(address);
  if (places.empty()) places.emplace_back();
  for (Place& place : places) {
    if (place.line != 0) continue;
    place.file = fmt::format("{}+{:#x}", fs::path(path_).filename().string(), address);
  }
  Place& outermost = places.back();
  outermost.symbol = symbol_at(address);
  if (outermost.function.empty()) outermost.function = function_at(address);
  return places;
}

}  // namespace kernscope::record
