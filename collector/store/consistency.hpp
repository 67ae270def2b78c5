// What the rest of kernscope takes for granted in a recording, and a file need not honour.
#pragma once

#include "model/block.hpp"

namespace kernscope::store {

[[noreturn]] void fail_as_inconsistent();

inline void check(bool sound) {
  if (!sound) fail_as_inconsistent();
}

/// Everything downstream indexes by its ids and enums without looking.
void check_catalog(const model::Catalog& catalog);

/// No row may go unread, and no difference of two times may overflow.
void check_blocks(const model::Catalog& catalog, const std::vector<model::Block>& blocks,
                  std::int64_t last_row);

}  // namespace kernscope::store
