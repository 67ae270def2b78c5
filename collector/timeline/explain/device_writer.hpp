#pragma once

#include "analysis/observer.hpp"
#include "timeline/contents.hpp"

namespace kernscope::timeline {

/// Writes the strips of one device, as the analysis comes to know them.
class DeviceWriter {
 public:
  DeviceWriter(const model::Catalog& catalog, const Shelf& shelf);

  void add_operation(const model::Event& operation);
  void add_gap(Ns start, const analysis::Operation& next,
               std::span<const analysis::Observer::GapPart> parts);
  void add_phase(std::int32_t depth, Window work, LookId look, const Timed& call);
  void hold_memory(Ns time, std::int64_t bytes);

  Explanation::Device finish();

 private:
  Ns add_gap_part(Ns from, Ns time, analysis::Cause cause, const GapPart& part);
  void end_memory(Ns time);

  const model::Catalog& catalog_;
  std::vector<StripWriter> gaps_;  // By cause.
  StripWriter busy_, memory_;
  LevelsWriter projected_;
  model::Packer packer_;

  Glance busy_now_;
  std::optional<Ns> held_since_;
  std::int64_t held_bytes_ = 0;
  std::size_t window_ = 0;  // Of capture: the first that later gaps can lie in.
};

}  // namespace kernscope::timeline
