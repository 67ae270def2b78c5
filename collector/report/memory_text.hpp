#pragma once

#include "report/cells.hpp"
#include "report/formats.hpp"

namespace kernscope::report {

// Each is empty if there is nothing to say.
std::string memory_sentence(const analysis::Summary& summary);
std::string out_of_memory_sentence(const analysis::Summary& summary);

/// All of `--print-memory`.
void write_memory(const Report& report, Output& out);

}  // namespace kernscope::report
