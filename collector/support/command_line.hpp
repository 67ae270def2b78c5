#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope {

/// The word as a shell would take it.
std::string shell_quoted(std::string_view word);

/// The words of a line, still quoted. None unless `shell_quoted` could have made them all.
std::vector<std::string_view> shell_words(std::string_view line);

/// The command as a shell would take it, with whatever looks like a password or a token masked,
/// because people share recordings.
std::string shareable_command_line(const std::vector<std::string>& command);

/// What to call a recording of this command: `train` for `python -u train.py`.
std::string short_name_of(const std::vector<std::string>& command);

}  // namespace kernscope
