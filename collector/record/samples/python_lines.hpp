#pragma once

#include <cstdint>
#include <string_view>

namespace kernscope::record {

/// What PyCode_Addr2Line gives for the instruction at this offset in bytes, by a code object's
/// co_lnotab (3.9) or co_linetable. An instruction without a line has that of the one before.
int python_line(int minor_version, std::string_view table, int first_line, std::int64_t offset);

}  // namespace kernscope::record
