#pragma once

#include <string>
#include <vector>

namespace kernscope::record {

/// The command as a shell would take it, with whatever looks like a password or a token masked,
/// because people share recordings.
std::string shareable_command_line(const std::vector<std::string>& command);

/// What to call a recording of this command: `train` for `python -u train.py`.
std::string short_name_of(const std::vector<std::string>& command);

}  // namespace kernscope::record
