#pragma once

#include "model/builder.hpp"
#include "model/recording.hpp"

namespace kernscope::model {

/// A recording that is needed only while this process runs, such as an import for one report.
/// `fill` adds the events. They go to an unnamed temporary file as they are, which keeps memory
/// flat and costs a fraction of a trip through SQLite.
Recording scratch_recording(const std::function<void(Builder&)>& fill);

}  // namespace kernscope::model
