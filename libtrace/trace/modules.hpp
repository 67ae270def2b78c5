// The programs and shared libraries in this process. All of this is safe in a signal handler.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace kernscope::trace {

/// Whose code it is.
enum class Owner : std::uint8_t {
  library,
  user,           // Perhaps: it may hold headers and static libraries too, as the collector sees.
  clock_library,  // Offers a clock of its own, as the C++ runtime, OpenMP and MPI do.
  java,
  julia,
  julia_image,  // Julia's own functions, compiled ahead of time.
  nobody,       // In no module: generated at run time.
};

struct Module {
  Owner owner() const;

  /// These return a part of `room`. The id is in hex, and empty if there is none.
  std::string_view absolute_path(std::span<char> room) const;
  std::string_view build_id(std::span<char> room) const;

  const char* name;  // Empty for the program.
  std::uintptr_t bias;
  const void* elf_header;
};

std::optional<Module> module_at(std::uintptr_t address);

/// Once, at load time.
void remember_program_path();

}  // namespace kernscope::trace
