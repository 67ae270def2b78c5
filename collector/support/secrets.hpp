// Masks what looks like a password or a token, because people share recordings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope {

/// For text that may hold a command line or a script.
std::string without_secrets(std::string_view text);

/// For the words of a command, of which each may be such a text.
std::vector<std::string> without_secrets(const std::vector<std::string>& command);

/// Masks what a program prints. Its results must stay, so a name such as `key` or `pass` is no sign
/// here: only the secrets that it was given go, with issuers' tokens and the logins in URLs.
class OutputMask {
 public:
  /// The environment is a list of NAME=VALUE that ends with a null pointer.
  OutputMask(const std::vector<std::string>& command, const char* const* environment);

  std::string operator()(std::string_view line) const;

 private:
  void add(std::string_view secret);

  std::vector<std::string> secrets_;
};

}  // namespace kernscope
