#pragma once

#include "model/catalog.hpp"

namespace kernscope::model {

/// For a run that is not finished. On the machine that records, it asks which processes still live.
Notice unfinished_notice(const Run& run);

}  // namespace kernscope::model
