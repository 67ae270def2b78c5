// docs/stages.md describes the table and its file.
#pragma once

#include <string>
#include <vector>

#include "analysis/explanation.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis {

/// Sorts kernels into stages by their names. The first row that matches decides.
class StageTable {
 public:
  /// The rows of builtin.txt.
  StageTable();

  /// Puts the rows of the text ahead of those that it has. Errors start with `source`.
  void extend(std::string_view text, std::string_view source);
  void extend_from_file(const std::string& path);

  /// Takes a full demangled name.
  Stage of_kernel(std::string_view name) const;

  /// Copies and memsets have a stage too. Any label that is no operation's gets `other`.
  std::vector<Stage> by_label(const model::Catalog& catalog) const;

 private:
  struct Row {
    Stage stage;
    std::vector<std::string> parts;  // What stands between the stars, in lower case.
    bool sees_arguments;
  };

  std::vector<Row> rows_;
};

}  // namespace kernscope::analysis
