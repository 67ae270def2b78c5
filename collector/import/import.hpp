#pragma once

#include <span>
#include <string>

#include "model/builder.hpp"
#include "model/recording.hpp"
#include "support/progress.hpp"

namespace kernscope::import {

/// Opens a .kscope, Kineto, Nsight Systems or nvprof file, gzipped or not, known by its content.
/// The text of an Error starts with the file's name.
model::Recording open_any(const std::string& path, const Progress& progress = no_progress);

/// Adds the recordings to an empty builder, on one time axis whose 0 is the earliest start. Each
/// keeps its own processes. The caller flushes the builder.
void merge(std::span<const model::Recording> recordings, model::Builder& builder,
           const Progress& progress = no_progress);

}  // namespace kernscope::import
