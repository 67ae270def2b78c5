#include "analysis/timing.hpp"

#include "support/error.hpp"

namespace kernscope::analysis {

void fail_as_too_large() {
  fail("its times or sizes add up to more than 64 bits hold, so the file is damaged");
}

}  // namespace kernscope::analysis
