// What makes a folder a spool. Users may have folders of a like name, and those are never touched.
#pragma once

#include <string>

namespace kernscope::record {

/// Makes a private folder in `root`, marked as a spool, and returns its path.
std::string create_spool_folder(const std::string& root);

/// Whether this user's kernscope has made it.
bool is_spool_folder(const std::string& path);

/// Removes the files that kernscope makes there, and the folder if it has no others.
void remove_spool_folder(const std::string& path);

}  // namespace kernscope::record
