#include "record/inherited.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "support/held_file.hpp"

namespace kernscope::record {
namespace {

std::string path_of(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace

std::vector<int> inherited_descriptors() {
  std::vector<int> inherited;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int descriptor = std::stoi(entry.path().filename());
    // Our own are all closed on exec.
    if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0) {
      inherited.push_back(descriptor);
    }
  }
  return inherited;
}

void release_inherited_descriptors() {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int descriptor : inherited_descriptors()) {
    // A path of ours may lead through a folder, and nobody waits for one to close.
    std::error_code ignored;
    if (!std::filesystem::is_directory(path_of(descriptor), ignored)) {
      dup2(nothing.get(), descriptor);
    }
  }
}

KeptDescriptors::KeptDescriptors(const std::string& path) {
  const HeldFile file(path);
  for (const int descriptor : inherited_descriptors()) {
    if (!file.is_at(path_of(descriptor))) continue;
    copies_.emplace_back(descriptor, fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }
}

KeptDescriptors::~KeptDescriptors() {
  for (const auto& [number, copy] : copies_) dup2(copy.get(), number);
}

}  // namespace kernscope::record
