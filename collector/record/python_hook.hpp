// The collector's side of --annotate, and of what else the Python package does in a PyTorch
// program.
#pragma once

#include <string>

#include "model/catalog.hpp"
#include "record/record.hpp"

namespace kernscope::record {

/// Leaves in the spool's folder what libtrace needs to start the package.
void offer_python_hook(const std::string& spool_folder, Annotate annotate);

/// Moves what the package had to say from that folder into the catalog.
void take_python_notices(const std::string& spool_folder, model::Catalog& catalog);

}  // namespace kernscope::record
