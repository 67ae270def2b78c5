#pragma once

#include <string>

#include "support/file.hpp"

namespace kernscope {

/// A file as such, whatever becomes of its name. Letting go of it drops no lock.
class HeldFile {
 public:
  HeldFile() = default;
  explicit HeldFile(std::string path);

  /// Where it is now; empty once it has been removed, or another has taken its place.
  std::string path() const;

  bool is_at(const std::string& path) const;
  void remove() const;

 private:
  std::string first_path_;
  Descriptor file_;
};

/// Tells the file at this path from any that has the name later. Empty if there is none.
std::string identity_of(const std::string& path);

}  // namespace kernscope
