#include "record/sites/authors.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "spool/call_class.hpp"
#include "spool/site_text.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

using spool::contains_any;
using spool::starts_with_any;
using Words = std::vector<std::string>;

constexpr std::string_view library_folders[] = {
    "/include/c++/",   "/include/crt/",  "/include/cuda_runtime",
    "/include/cuda/",  "/include/cccl/", "/thrust/",
    "/cub/",           "/spdlog/",       "/glog/",
    "/boost/",         "/include/ATen/", "/include/c10/",
    "/include/torch/", "/third_party/",  "/_deps/",
    "/rustc/",         "/.cargo/",       ".cudafe1.stub.c"};

constexpr std::string_view library_prefixes[] = {"std::",
                                                 "__gnu_cxx::",
                                                 "thrust::",
                                                 "cub::",
                                                 "cuda::std::",
                                                 "at::",
                                                 "c10::",
                                                 "torch::",
                                                 "boost::",
                                                 "spdlog::",
                                                 "google::",
                                                 "absl::",
                                                 "fmt::",
                                                 "indicators::",
                                                 "Kokkos::",
                                                 "cutlass::",
                                                 "rmm::",
                                                 "tbb::",
                                                 "tcmalloc::",
                                                 "je_",
                                                 "mi_",
                                                 "_mi_",
                                                 "__cuda",
                                                 "__nv",
                                                 "cudart::",
                                                 "libcudart_static",
                                                 "libcublas_static",
                                                 "_Py",
                                                 "PyTime_",
                                                 "_gfortran_"};

// The standard library's names for code that is mostly a lambda of the user's, inlined.
constexpr std::string_view lambda_holders[] = {"std::thread::_State_impl<",
                                               "std::_Function_handler<"};

std::string without_template_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) plain += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return plain;
}

std::string last_part(std::string_view name) {
  const std::string plain = without_template_arguments(name);
  return plain.substr(plain.rfind(':') + 1);
}

// The user's way to have a helper's calls placed at its callers.
bool is_own_wrapper(std::string_view function) {
  return ("::" + without_template_arguments(function)).find("::cuda_wrappers::") !=
         std::string::npos;
}

// One of a static runtime's C functions, or of the templates in its header. A C++ function of the
// user's may start with `cuda` too.
bool is_runtime_function(const Place& place) {
  const std::string& name = place.function;
  if (!name.starts_with("cuda") || std::isupper(static_cast<unsigned char>(name[4])) == 0)
    return false;
  return name == place.symbol || spool::classify_call(last_part(name)) != spool::CallClass::other;
}

// `ProgressBar::draw_line` gives progress, bar, draw and line.
Words words_of(std::string_view name) {
  Words words;
  unsigned char before = ' ';
  for (const unsigned char letter : without_template_arguments(name)) {
    if (std::isalpha(letter) != 0) {
      if (std::isalpha(before) == 0 || (std::islower(before) != 0 && std::isupper(letter) != 0)) {
        words.emplace_back();
      }
      words.back() += static_cast<char>(std::tolower(letter));
    }
    before = letter;
  }
  return words;
}

bool is_among(std::span<const std::string_view> list, std::string_view word) {
  return std::ranges::find(list, word) != list.end();
}

bool has_any(const Words& words, std::span<const std::string_view> list) {
  return std::ranges::any_of(words, [&](const auto& word) { return is_among(list, word); });
}

// `log_line` and `show_progress` do. `log_softmax` and `log_time` do not.
bool names_logging(std::string_view part) {
  constexpr std::string_view logging[] = {"log",  "logf", "logger",  "logging",   "progress",
                                          "pbar", "tqdm", "spinner", "heartbeat", "progressbar"};
  constexpr std::string_view fillers[] = {
      "line",   "message", "msg",    "info",   "debug",  "warn",   "warning", "error",
      "print",  "write",   "show",   "update", "draw",   "report", "display", "bar",
      "meter",  "stamp",   "with",   "event",  "status", "step",   "metrics", "timestamp",
      "prefix", "console", "simple", "my",     "emit",   "file",   "entry",   "impl"};
  Words words = words_of(part);
  if (std::ranges::find(words, "stamp") != words.end()) std::erase(words, "time");
  return has_any(words, logging) && std::ranges::all_of(words, [&](const auto& word) {
           return is_among(logging, word) || is_among(fillers, word);
         });
}

}  // namespace

bool is_library_code(const Place& place) {
  if (is_launch_stub(place) || place.function == "_start") return true;
  if (is_own_wrapper(place.function)) return true;
  if (place.line > 0) {
    if (spool::is_installed(place.file) || contains_any(place.file, library_folders)) return true;
  } else if (starts_with_any(place.function, lambda_holders)) {
    return false;
  } else if (is_runtime_function(place)) {
    return true;
  }
  return starts_with_any(place.function, library_prefixes);
}

bool is_launch_stub(const Place& place) {
  return place.function.find("__device_stub_") != std::string::npos;
}

bool is_named_after_kernel(const Place& place, const std::string& kernel_symbol, bool calls_stub) {
  if (kernel_symbol.empty()) return false;
  // In relocatable device code a static kernel's symbol has a prefix.
  const std::size_t start =
      kernel_symbol.starts_with("__nv_static") ? kernel_symbol.find("__Z") + 1 : 0;
  const std::string kernel = kernel_symbol.substr(start);
  if (!place.symbol.empty()) return demangled(place.symbol) == demangled(kernel);
  return calls_stub &&
         last_part(place.function) == last_part(demangled(kernel, Parameters::dropped));
}

bool is_clock_function(std::string_view function) {
  constexpr std::string_view clocks[] = {"now", "wtime", "stopwatch"};
  return has_any(words_of(function), clocks) || function.starts_with("_gfortran_system_clock");
}

bool is_logger(std::string_view function) {
  constexpr std::string_view timing[] = {"timer", "timed", "timing", "stopwatch", "elapsed"};
  if (has_any(words_of(function), timing)) return false;
  const std::string plain = without_template_arguments(function);
  for (std::size_t start = 0; start < plain.size();) {
    const std::size_t end = std::min(plain.find_first_of(":.", start), plain.size());
    if (names_logging(std::string_view(plain).substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

}  // namespace kernscope::record
