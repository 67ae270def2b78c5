#pragma once

#include <string>
#include <string_view>

namespace kernscope::testing {

/// A new, empty folder that is removed with all its contents at the end of the test.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// Creates the file, and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

bool exists(const std::string& path);

/// A path in the build folder or the bundle that holds this test program, such as "bin/kernscope".
std::string built_file(std::string_view name);

/// A path in the checkout.
std::string source_file(std::string_view name);

/// A path in the folder of real traces and graphs: $KERNSCOPE_SHARED, or else ../shared.
std::string shared_file(std::string_view name);

}  // namespace kernscope::testing

#define SKIP_WITHOUT_SHARED_DATA()                                                \
  if (!::kernscope::testing::exists(::kernscope::testing::shared_file("traces"))) \
  GTEST_SKIP() << "no real traces in " << ::kernscope::testing::shared_file("traces")
