#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/recording.hpp"

namespace kernscope::testing {

/// A whole recording in memory.
struct Imported {
  explicit Imported(const model::Recording& recording);
  explicit Imported(const std::string& path);

  /// In time order.
  std::vector<model::Event> of(model::Kind kind) const;
  std::vector<std::string> names(model::Kind kind) const;

  /// Throws unless exactly one event has this name.
  const model::Event& named(const std::string& name) const;
  const model::Label& label(const std::string& name) const { return catalog.label(named(name)); }
  const model::Track& track(const std::string& name) const { return catalog.track(named(name)); }

  /// Empty if there is none.
  std::string notice(const std::string& id) const;

  model::Catalog catalog;
  std::vector<model::Event> events;
};

/// Why the file cannot be opened, without its name. Throws if it can, or if the name is missing.
std::string refusal(const std::string& path);

std::string gzipped(const std::string& bytes);

}  // namespace kernscope::testing
