#include "support/bounded_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope {

std::optional<std::string> read_at_most(const std::string& path, std::size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_with_errno(path);
  std::string text;
  char buffer[4096];
  while (const ssize_t count = read(file.get(), buffer, sizeof buffer)) {
    if (count < 0) fail_with_errno(path);
    if (text.append(buffer, count).size() > max_bytes) return std::nullopt;
  }
  return text;
}

}  // namespace kernscope
