#include "testing/files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope::testing {

TemporaryFolder::TemporaryFolder() : path_(temporary_folder() + "/kscope-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail_with_errno(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view contents) const {
  std::ofstream(file(name), std::ios::binary) << contents;
  return file(name);
}

bool exists(const std::string& path) {
  return std::filesystem::exists(path);
}

std::string built_file(std::string_view name) {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / name;
}

std::string source_file(std::string_view name) {
  return std::filesystem::path(KERNSCOPE_SOURCE) / name;
}

std::string shared_file(std::string_view name) {
  const char* folder = std::getenv("KERNSCOPE_SHARED");
  return std::filesystem::path(folder != nullptr ? folder : source_file("../shared")) / name;
}

}  // namespace kernscope::testing
