// The words for the model's enums, and their counterparts among CUPTI's numbers.
#pragma once

#include <string>
#include <string_view>

#include "model/event.hpp"

namespace kernscope::model {

/// "HtoD", "DtoH", "migration HtoD" and so on; empty if unspecified.
std::string_view name_of(Direction direction);

/// "pageable", "pinned" and so on; empty if unspecified.
std::string_view name_of(Memory memory);

/// Also takes the three kinds that Nsight Systems adds for migrations.
Direction direction_from_cupti(std::int64_t copy_kind);

Memory memory_from_cupti(std::int64_t memory_kind);

/// The name of an overhead event, for one of CUPTI's overhead kinds.
std::string_view overhead_name_from_cupti(std::int64_t overhead_kind);

/// A GPU's 16 bytes as nvidia-smi writes them, less the "GPU-"; empty if they are all 0.
std::string uuid_text(std::string_view bytes);

}  // namespace kernscope::model
