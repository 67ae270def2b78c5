#pragma once

#include "record/record.hpp"

namespace kernscope::record {

/// Finds this user's spools whose collectors have died, moves what they hold into their recordings,
/// and removes those whose programs have ended. It does not throw.
void recover_orphaned_spools(const Say& say);

}  // namespace kernscope::record
