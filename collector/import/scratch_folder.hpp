#pragma once

#include <string>
#include <string_view>

#include "support/file.hpp"

namespace kernscope::import {

/// A private temporary folder, for files that SQLite or nsys must open by name. A child process
/// stands by to remove it if this process is killed.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// The child acts once this descriptor is closed in every process that holds it.
  const Descriptor& lifeline() const { return lifeline_; }

 private:
  std::string path_;
  Descriptor lifeline_;
  int janitor_ = -1;
};

}  // namespace kernscope::import
