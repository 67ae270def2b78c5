#include "support/process.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "support/file.hpp"

namespace kernscope {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string find_program(const std::string& word) {
  const auto can_run = [](const std::string& file) {
    struct stat status {};
    return stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
           access(file.c_str(), X_OK) == 0;
  };
  if (word.find('/') != std::string::npos) return can_run(word) ? word : "";
  std::istringstream folders(variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string file = (folder.empty() ? "." : folder) + '/' + word;
    if (can_run(file)) return file;
  }
  return "";
}

bool is_running(std::int64_t pid) {
  // The state follows the bracketed name; Z has ended, and only waits to be reaped.
  const std::string status = read_small_file("/proc/" + std::to_string(pid) + "/stat");
  const std::size_t name_end = status.rfind(") ");
  return name_end != std::string::npos && status[name_end + 2] != 'Z';
}

}  // namespace kernscope
