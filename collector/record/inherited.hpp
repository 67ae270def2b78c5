// The descriptors above 2 that kernscope was started with. They are meant for the program.
#pragma once

#include <string>
#include <vector>

#include "support/file.hpp"

namespace kernscope::record {

std::vector<int> inherited_descriptors();

/// Lets go of them, so that a pipe closes when the program closes it. Their numbers stay taken.
void release_inherited_descriptors();

/// Keeps those that lead to the same file as `path`, which may be /dev/fd/N, and gives them their
/// numbers back at its end.
class KeptDescriptors {
 public:
  explicit KeptDescriptors(const std::string& path);
  KeptDescriptors(const KeptDescriptors&) = delete;
  KeptDescriptors& operator=(const KeptDescriptors&) = delete;
  ~KeptDescriptors();

 private:
  std::vector<std::pair<int, Descriptor>> copies_;
};

}  // namespace kernscope::record
