#include "record/cpu_allotment.hpp"

#include <sched.h>

#include <algorithm>
#include <sstream>

#include "support/file.hpp"

namespace kernscope::record {
namespace {

// Version 2 has both numbers in one file, and version 1 a file for each. No limit is "max" or -1.
std::int64_t quota_in(const std::string& folder) {
  std::istringstream numbers(read_small_file(folder + "/cpu.max") +
                             read_small_file(folder + "/cpu.cfs_quota_us") +
                             read_small_file(folder + "/cpu.cfs_period_us"));
  std::int64_t quota = 0, period = 0;
  numbers >> quota >> period;
  return quota > 0 && period > 0 ? quota * 1000 / period : INT64_MAX;
}

}  // namespace

std::int64_t millicpu_quota(const std::string& cgroups, const std::string& mount) {
  std::int64_t least = INT64_MAX;
  std::istringstream lines(cgroups);
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string root = controllers.empty() ? mount : mount + "/cpu";
    for (path += '/'; path.rfind('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      least = std::min(least, quota_in(root + path));
    }
  }
  return least;
}

std::int64_t millicpus_of(std::int64_t pid) {
  cpu_set_t cpus[8];  // One holds 1,024 CPUs, which some machines exceed.
  if (sched_getaffinity(static_cast<pid_t>(pid), sizeof cpus, cpus) != 0) return 0;
  const std::string cgroups = read_small_file("/proc/" + std::to_string(pid) + "/cgroup");
  return std::min(std::int64_t{1000} * CPU_COUNT_S(sizeof cpus, cpus),
                  millicpu_quota(cgroups, "/sys/fs/cgroup"));
}

}  // namespace kernscope::record
