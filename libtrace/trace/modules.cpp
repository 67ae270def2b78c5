#include "trace/modules.hpp"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>

#include "spool/module_names.hpp"

namespace kernscope::trace {
namespace {

char program_path[PATH_MAX];

std::span<const unsigned char> build_id_in(const char* notes, std::size_t size) {
  const auto padded = [](std::size_t bytes) { return (bytes + 3) / 4 * 4; };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
    const std::size_t contents = at + sizeof *note + padded(note->n_namesz);
    at = contents + padded(note->n_descsz);
    if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU") {
      return {reinterpret_cast<const unsigned char*>(notes + contents), note->n_descsz};
    }
  }
  return {};
}

// Linkers put the ELF header just before the program headers, at the start of a page.
const void* header_before(const void* program_headers) {
  const auto address = reinterpret_cast<std::uintptr_t>(program_headers) - sizeof(ElfW(Ehdr));
  return address % 4096 == 0 ? reinterpret_cast<const void*>(address) : nullptr;
}

}  // namespace

Owner Module::owner() const {
  if (*name == '\0')
    return spool::is_interpreter(spool::file_name_of(program_path)) ? Owner::library : Owner::user;
  const std::string_view file = spool::file_name_of(name);
  if (file == "libjvm.so") return Owner::java;
  if (file.starts_with("libjulia-internal")) return Owner::julia;
  if (std::string_view(name).ends_with("/julia/sys.so")) return Owner::julia_image;
  if (spool::starts_with_any(file, spool::clock_libraries)) return Owner::clock_library;
  return spool::is_library(name) ? Owner::library : Owner::user;
}

std::string_view Module::absolute_path(std::span<char> room) const {
  if (*name == '\0') return program_path;
  const std::size_t length = std::strlen(name);
  if (*name == '/' || length + 2 > room.size() ||
      getcwd(room.data(), room.size() - length - 1) == nullptr) {
    return name;
  }
  std::strcat(std::strcat(room.data(), "/"), name);  // NOLINT: getcwd has left room for both.
  return room.data();
}

std::string_view Module::build_id(std::span<char> room) const {
  const auto* header = static_cast<const ElfW(Ehdr)*>(elf_header);
  if (header == nullptr || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_phoff != sizeof *header) {
    return {};
  }
  std::size_t size = 0;
  for (const auto& part :
       std::span(reinterpret_cast<const ElfW(Phdr)*>(header + 1), header->e_phnum)) {
    if (part.p_type != PT_NOTE) continue;
    const auto id = build_id_in(reinterpret_cast<const char*>(bias + part.p_vaddr), part.p_memsz);
    if (size + 2 * id.size() > room.size()) continue;
    for (const unsigned char byte : id) {
      for (const int digit : {byte >> 4, byte & 15}) room[size++] = "0123456789abcdef"[digit];
    }
  }
  return {room.data(), size};
}

std::optional<Module> module_at(std::uintptr_t address) {
#if __GLIBC_PREREQ(2, 35)
  // Unlike dl_iterate_phdr, it takes no lock.
  dl_find_object found{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return std::nullopt;
  const link_map& map = *found.dlfo_link_map;
  // Each segment of a program with gaps is listed by itself.
  const void* header = *map.l_name != '\0'
                           ? found.dlfo_map_start
                           : header_before(reinterpret_cast<const void*>(getauxval(AT_PHDR)));
  return Module{map.l_name, map.l_addr, header};
#else
  struct Search {
    std::uintptr_t address;
    std::optional<Module> found;
  } search{address};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* data) {
        auto& [wanted, found] = *static_cast<Search*>(data);
        for (const auto& part : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (part.p_type != PT_LOAD || wanted - module->dlpi_addr - part.p_vaddr >= part.p_memsz) {
            continue;
          }
          found = {module->dlpi_name, module->dlpi_addr, header_before(module->dlpi_phdr)};
        }
        return found ? 1 : 0;
      },
      &search);
  return search.found;
#endif
}

void remember_program_path() {
  [[maybe_unused]] const ssize_t length =
      readlink("/proc/self/exe", program_path, sizeof program_path - 1);
}

}  // namespace kernscope::trace
