#pragma once

#include <cstdint>
#include <string>

namespace kernscope::record {

/// Thousandths of a CPU that the process may use, by its affinity and its cgroup. 0 if it is gone.
std::int64_t millicpus_of(std::int64_t pid);

/// The least quota of these cgroups, as /proc lists them, and their ancestors. INT64_MAX if none.
std::int64_t millicpu_quota(const std::string& cgroups, const std::string& mount);

}  // namespace kernscope::record
