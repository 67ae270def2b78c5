#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

namespace kernscope {

/// A failure that the user can act on. Its text is one line.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Fails with "WHAT: the text of errno".
[[noreturn]] inline void fail_with_errno(const std::string& what) {
  const int code = errno;
  fail("{}: {}", what, std::strerror(code));
}

}  // namespace kernscope
