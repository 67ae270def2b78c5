#include "model/block.hpp"

#include <algorithm>

namespace kernscope::model {

Block describe_block(std::span<const Event> events, std::int64_t first_row) {
  const Event& first = events.front();
  Block block{first.track, first_row, std::ssize(events), first.start, first.end, 0};
  for (const Event& event : events) {
    block.last_end = std::max(block.last_end, event.end);
    if (event.correlation != 0 &&
        (block.base_correlation == 0 || event.correlation < block.base_correlation)) {
      block.base_correlation = event.correlation;
    }
  }
  return block;
}

}  // namespace kernscope::model
