#pragma once

#include <functional>

#include "support/file.hpp"
#include "support/secrets.hpp"

namespace kernscope::sweep {

/// A run's standard output or error. The program writes to a file without a name, so however the
/// sweep ends, its folder holds only the masked copy.
class RunOutput {
 public:
  explicit RunOutput(std::string path);

  int descriptor() const { return unmasked_.get(); }

  /// Once the run is over. A line has its line feed.
  void each_line(const std::function<void(std::string_view)>& take) const;
  void save(const OutputMask& mask) const;

 private:
  std::string path_;
  Descriptor unmasked_;
};

}  // namespace kernscope::sweep
