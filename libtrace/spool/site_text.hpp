// How libtrace tells the collector where a call or a clock read came from: as one text, whose
// fields each end in a null.
//
//   the origin (one letter), the kernel's symbol or nothing, then three fields for each frame,
//   innermost first:
//
//   native    module path (nothing: the same again)   build id in hex   address in the module
//   Python    file (likewise)                         function          line
//   runtime   "Java" or "Julia"                       nothing           address of generated code
#pragma once

#include <cstdint>
#include <string_view>

namespace kernscope::spool {

enum class Origin : char {
  native_call = 'c',
  native_launch = 'l',
  native_read = 'r',
  wrapped_read = 'w',  // The first frame is in a library that may have read for its caller.
  python_call = 'p',
  python_read = 'q',
  timeit_read = 't',  // The first frame is timeit's own.
  runtime_read = 'j',
  sample = 's',  // All frames. In place of the kernel: how many are native. The rest are Python's.
};

enum class Clock : std::uint8_t { realtime, monotonic, monotonic_raw, boottime };

inline constexpr std::string_view clock_names[] = {"realtime", "monotonic", "monotonic_raw",
                                                   "boottime"};

template <std::size_t count>
constexpr bool starts_with_any(std::string_view text, const std::string_view (&starts)[count]) {
  for (const std::string_view start : starts) {
    if (text.starts_with(start)) return true;
  }
  return false;
}

template <std::size_t count>
constexpr bool contains_any(std::string_view text, const std::string_view (&parts)[count]) {
  for (const std::string_view part : parts) {
    if (text.find(part) != std::string_view::npos) return true;
  }
  return false;
}

/// Whether a module, header or script lies where the system or a package manager puts things.
constexpr bool is_installed(std::string_view path) {
  constexpr std::string_view roots[] = {
      "/lib/",       "/lib64/",      "/usr/lib/",       "/usr/lib64/",         "/usr/include/",
      "/nix/store/", "/gnu/store/",  "/usr/local/lib/", "/usr/local/lib64/",   "/usr/local/cuda",
      "/opt/conda/", "/opt/nvidia/", "/opt/intel/",     "/usr/local/include/", "/opt/hpcx/",
      "/opt/cray/",  "/opt/amazon/", "/opt/rh/"};
  constexpr std::string_view folders[] = {"/site-packages/", "/dist-packages/", "/lib/python3",
                                          "/lib64/python3",  "/opt/spack/",     "/.julia/",
                                          "/lib/julia/"};
  return starts_with_any(path, roots) || contains_any(path, folders);
}

}  // namespace kernscope::spool
