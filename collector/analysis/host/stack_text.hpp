#pragma once

#include "analysis/host/host_code.hpp"

namespace kernscope::analysis {

/// "parse (io.py:7) < main (app.py:9)". Of a long run of libraries' frames only the ends are given.
std::string stack_text(const HostCode& code, FrameId stack);

}  // namespace kernscope::analysis
