#pragma once

#include <optional>

#include "model/builder.hpp"
#include "model/limits.hpp"

namespace kernscope::import {

/// What CUPTI writes for "no stream" or "no event", as a signed or an unsigned number.
constexpr bool is_none(std::int64_t id) {
  return id == -1 || id == 0xffffffff;
}

/// The common end of the importers. It checks times, leaves out and counts the records that have
/// none, and gives each source's names their one spelling.
class Intake {
 public:
  explicit Intake(model::Builder& builder) : builder_(builder) {}

  model::Builder& builder() { return builder_; }
  model::Catalog& catalog() { return builder_.catalog(); }

  /// An event with these times; nothing if either is missing or they are reversed.
  std::optional<model::Event> timed(model::Kind kind, std::optional<model::Ns> start,
                                    std::optional<model::Ns> end);

  /// Adds an event from `timed`. The track's lane follows from the label.
  void add(model::Event event, const model::Label& label, model::Track track);

  /// The same for a range, a mark or an operator, whose name may end in a number.
  void add_named(model::Event event, const model::Label& label, model::Track track,
                 std::string_view name);

  /// Widens the run to hold this interval.
  void cover(model::Ns start, model::Ns end);

  /// The last time of the run so far.
  model::Ns latest() const { return latest_; }

  model::StringId kernel_name(std::string_view name);
  model::StringId call_name(std::string_view name);

  /// A name that is not one of CUPTI's gets the prefix.
  model::StringId overhead_name(std::string_view name, const std::string& prefix = "");

  void finish();

 private:
  void place(model::Event& event, model::Kind kind, model::Track track);

  model::Builder& builder_;
  model::TotalsGuard guard_;
  model::Ns latest_ = 0;
  std::int64_t left_out_ = 0;
  std::vector<model::StringId> demangled_;  // By the id of the symbol; 0 until it is needed.
};

}  // namespace kernscope::import
