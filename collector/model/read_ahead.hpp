#pragma once

#include <memory>

#include "model/block.hpp"

namespace kernscope::model {

/// The same source, for one that is slow to read. Whoever reads a track's blocks one after another
/// finds the next ones read already, by another thread.
std::unique_ptr<BlockSource> reading_ahead(std::unique_ptr<BlockSource> source,
                                           std::span<const Block> blocks);

}  // namespace kernscope::model
