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

/// Whether the name is never that of a result, as `key`, `pass` and `next_token` may be.
bool surely_names_secret(std::string_view name);

struct NamedValue {
  std::string_view name, value;  // A login or an issuer's token has no name.
};

/// The values of such names, issuers' tokens and logins, as parts of the text.
std::vector<NamedValue> sure_secrets_in(std::string_view text);

/// All that would be masked in these. The environment's NAME=VALUE end with a null pointer.
std::vector<NamedValue> secrets_in(const std::vector<std::string>& command,
                                   const char* const* environment);

}  // namespace kernscope
