#pragma once

#include <string>
#include <vector>

namespace kernscope::record {

/// The folders that hold a libcupti, best first: the Python environment of `program` or of the
/// shell, then CUDA toolkits. libtrace tries them if the program brings no CUPTI of its own.
std::vector<std::string> cupti_folders(const std::string& program);

}  // namespace kernscope::record
