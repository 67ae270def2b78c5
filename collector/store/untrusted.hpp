// A database may come from anywhere, with anything in its schema and any file beside it.
#pragma once

#include <vector>

#include "store/sqlite.hpp"

namespace kernscope::store {

/// Opens a file that nobody is writing. Neither it nor anything beside it is changed.
Database open_foreign(const std::string& path);

/// Opens a recording, whose writer may be at work, or may have been killed in mid-write.
Database open_shared(const std::string& path);

/// Fails if the file ends within its last page, which SQLite would fill up with zeros.
void check_length(Database& database);

/// Empty if there is no such table. Fails if reading it would run SQL of the file's own.
std::vector<std::string> columns_of(Database& database, std::string_view table);

}  // namespace kernscope::store
