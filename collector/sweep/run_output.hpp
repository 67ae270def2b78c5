#pragma once

#include <fstream>
#include <functional>

#include "support/file.hpp"
#include "sweep/output_mask.hpp"

namespace kernscope::sweep {

/// A run's standard output or error. The program writes to a file without a name, so however the
/// sweep ends, its folder holds only the masked copy.
class RunOutput {
 public:
  RunOutput(std::string path, const OutputMask& mask);

  int descriptor() const { return unmasked_.get(); }

  /// While the run goes on: copies whole lines, and only so many that it is not disturbed.
  void copy_some();

  /// Once the run is over.
  void copy_rest();

  /// Unmasked. A line has its line feed.
  void each_line(const std::function<void(std::string_view)>& take) const;

 private:
  bool copy_piece();

  std::string path_;
  const OutputMask& mask_;
  Descriptor unmasked_;
  std::ofstream masked_;
  std::int64_t bytes_read_ = 0;
  std::string last_read_;  // The end of those bytes.
  std::string open_line_;  // It may end in half of a secret.
};

}  // namespace kernscope::sweep
