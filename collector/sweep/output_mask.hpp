#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernscope::sweep {

/// Masks what a program prints. Its results must stay, so a name such as `key` or `pass` is no sign
/// here, though `password` is. The secrets that it was given go wherever they stand, unless they
/// are ordinary words or numbers, as in `--sort-key degree`.
class OutputMask {
 public:
  /// The environment is a list of NAME=VALUE that ends with a null pointer.
  OutputMask(const std::vector<std::string>& command, const char* const* environment);

  std::string operator()(std::string_view line) const;

 private:
  struct Secret {
    std::string value;
    std::string only_after;  // The name of an ordinary value.
    bool is_unmistakable;    // Even inside a word.
  };

  void add(std::string_view name, std::string_view value);

  std::vector<Secret> secrets_;
};

}  // namespace kernscope::sweep
