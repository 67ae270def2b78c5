#include "support/process.hpp"

#include <sys/utsname.h>

#include "support/file.hpp"

namespace kernscope {

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

bool is_running(std::int64_t pid) {
  // The state follows the bracketed name; Z has ended, and only waits to be reaped.
  const std::string status = read_small_file("/proc/" + std::to_string(pid) + "/stat");
  const std::size_t name_end = status.rfind(") ");
  return name_end != std::string::npos && status[name_end + 2] != 'Z';
}

}  // namespace kernscope
