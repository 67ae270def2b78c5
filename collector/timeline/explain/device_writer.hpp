#pragma once

#include "analysis/observer.hpp"
#include "timeline/contents.hpp"

namespace kernscope::timeline {

/// Writes a number of bytes that changes over time.
class AmountWriter {
 public:
  explicit AmountWriter(const Shelf& shelf) : strip_(shelf) {}

  void hold(Ns time, std::int64_t bytes);
  Packed finish(Ns time);

 private:
  StripWriter strip_;
  Ns since_ = INT64_MIN;
  std::int64_t bytes_ = 0;
};

/// Writes the strips of one device, as the analysis comes to know them.
class DeviceWriter {
 public:
  DeviceWriter(const model::Catalog& catalog, const Shelf& shelf);

  void add_operation(const model::Event& operation);
  void add_gap(Ns start, const analysis::Operation& next,
               std::span<const analysis::Observer::GapPart> parts);
  void add_phase(std::int32_t depth, Window work, LookId look, const Timed& call);

  Explanation::Device finish();

  AmountWriter memory, tensors;

 private:
  Ns add_gap_part(Ns from, Ns time, analysis::Cause cause, const GapPart& part);

  const model::Catalog& catalog_;
  std::vector<StripWriter> gaps_;  // By cause.
  StripWriter busy_;
  LevelsWriter projected_;
  std::vector<Ns> projected_ends_;  // By level.
  model::Packer packer_;

  Glance busy_now_;
  std::size_t window_ = 0;  // Of capture: the first that later gaps can lie in.
};

}  // namespace kernscope::timeline
