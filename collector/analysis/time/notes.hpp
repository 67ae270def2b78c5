#pragma once

#include <map>

#include "analysis/explanation.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis {

/// Whether it is a mark with a payload in the NVTX domain `kernscope.note`.
bool is_note(const model::Catalog& catalog, const model::Label& label);

/// The payload; nothing for an infinity or a NaN, which would spoil every sum.
std::optional<double> noted_value(const model::Catalog& catalog, const model::Event& note);

/// Sums notes by name, for each node of the phase tree. The node `unknown` is the run.
class Notes {
 public:
  void add(std::int32_t node, std::string name, double value);

  std::vector<Note> of(std::int32_t node) const;

 private:
  std::map<std::pair<std::int32_t, std::string>, std::size_t> places_;
  std::map<std::int32_t, std::vector<Note>> by_node_;
};

}  // namespace kernscope::analysis
