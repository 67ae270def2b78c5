#pragma once

#include <string>

namespace kernscope {

enum class Overwrite : bool { no, yes };

/// A file that takes its place whole or not at all. Write to `draft_path()`, then `publish()`.
/// Until then an older file of that name is untouched; an unpublished draft is removed.
/// A device or a pipe, such as /dev/stdout, is its own draft.
class OutputFile {
 public:
  /// Fails at once if the file exists and may not be replaced, or if its folder takes no file.
  OutputFile(std::string path, Overwrite overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  const std::string& draft_path() const { return draft_.empty() ? path_ : draft_; }
  void publish();

 private:
  std::string path_;
  std::string draft_;
  Overwrite overwrite_;
};

}  // namespace kernscope
