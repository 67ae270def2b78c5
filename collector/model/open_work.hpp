// Some notices tell what was open or in flight when a process ended, or at the last commit of a
// recording that is under way: one for each thread and stream.
#pragma once

#include <string_view>

#include "model/catalog.hpp"

namespace kernscope::model {

inline constexpr std::string_view open_work_prefix = "open-";

inline bool is_open_work(const Notice& notice) {
  return notice.id.starts_with(open_work_prefix);
}

}  // namespace kernscope::model
