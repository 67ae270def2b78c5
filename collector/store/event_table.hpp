#pragma once

#include "model/block.hpp"
#include "store/sqlite.hpp"

namespace kernscope::store {

/// The events and zoom levels of a file, checked as they are read. The catalog has been checked.
std::unique_ptr<model::BlockSource> event_table(Database database, const model::Catalog& catalog);

}  // namespace kernscope::store
