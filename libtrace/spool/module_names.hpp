// Tells ready-made programs and shared libraries from the user's, by their names.
#pragma once

#include "spool/site_text.hpp"

namespace kernscope::spool {

inline constexpr std::string_view clock_libraries[] = {
    "libstdc++", "libc++",  "libgomp",  "libomp",     "libiomp",     "libnvomp",
    "libmpi.",   "libmpi_", "libmpich", "libmpifort", "libgfortran", "libboost_chrono"};

inline constexpr std::string_view interpreters[] = {"python", "java", "julia"};

// These are also found in build folders, and wherever else an archive was unpacked.
inline constexpr std::string_view known_libraries[] = {
    "libkernscope",   "libcuda.",    "libcudart",   "libcupti",    "libcublas",   "libcudnn",
    "libcufft",       "libcurand",   "libcusolver", "libcusparse", "libcutensor", "libcufile",
    "libnccl",        "libnv",       "libnpp",      "libtorch",    "libc10",      "libtensorflow",
    "libonnxruntime", "libpython",   "libjemalloc", "libtcmalloc", "libmimalloc", "libtbb",
    "libglog",        "libspdlog",   "libabsl",     "liblog4c",    "libucs",      "libucp",
    "libuct",         "libopen-pal", "libfabric",   "libc.so",     "libgcc_s",    "libJCuda",
    "libjava.",       "libjli.",     "libnet.",     "libnio.",     "libjulia",    "ld-linux"};

constexpr std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

/// `python3.12` is one, and `julia_set` is not.
constexpr bool is_interpreter(std::string_view name) {
  name.remove_suffix(name.size() - (name.find_last_not_of("0123456789.t") + 1));
  for (const std::string_view interpreter : interpreters) {
    if (name == interpreter) return true;
  }
  return false;
}

constexpr bool is_library(std::string_view path) {
  return starts_with_any(file_name_of(path), known_libraries) || is_installed(path);
}

/// Whether nothing in the module can be the user's. What the kernel maps has a name in brackets.
constexpr bool is_ready_made(std::string_view path) {
  const std::string_view name = file_name_of(path);
  return is_library(path) || is_interpreter(name) || starts_with_any(name, clock_libraries) ||
         name == "libjvm.so" || name.starts_with('[');
}

}  // namespace kernscope::spool
