#pragma once

namespace kernscope::store {

/// The name of an SQLite file system for writers. SQLite's own refuses a file that was renamed, and
/// finds the journal by the first name, which may be another file's by then. This one keeps the
/// journal beside the file wherever that is, and removes only the journal that it has opened.
const char* following_vfs(bool with_locks);

}  // namespace kernscope::store
