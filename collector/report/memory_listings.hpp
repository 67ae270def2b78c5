#pragma once

#include "report/listings.hpp"

namespace kernscope::report {

namespace listing {
extern const Listing memory_pools, memory_holders, memory_phases, memory_failures, memory_over_time;
}  // namespace listing

/// The figures of the whole run.
void describe_memory(Fields& fields, const analysis::Summary& summary);

}  // namespace kernscope::report
