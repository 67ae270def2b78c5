// To add a finding: give it a file, list it in advisor.cpp and explanation.hpp, and explain it in
// docs/pitfalls.md.
#pragma once

#include <functional>

#include "analysis/time/gap_causes.hpp"

namespace kernscope::analysis {

/// What a detector may look at. The summary holds the first reading's results from the start, and
/// the rest by the time that a conclusion is asked for.
struct Evidence {
  const model::Recording& recording;
  const model::Catalog& catalog;
  const Survey& survey;
  const Summary& summary;
  const Names& names;
  const PhaseTree& phases;
  const PhaseTree& operators;
  const HostWaits& host_waits;

  /// From the first operation to the last, on the device with the longest such span, less set-up.
  Ns working_time() const;
};

/// A call that is made fewer times than this is no habit of a loop.
inline constexpr std::int64_t min_repeats = 10;

/// Changes one thing in each step that it applies to. A replay of the result prices the change.
/// Steps reach it on another thread, which must not touch what the second reading is gathering.
class Detector {
 public:
  virtual ~Detector() = default;

  /// Whether `edit` is to be called for this step. It sees every step, in order.
  virtual bool applies(const Step& step) = 0;
  virtual void edit(Step& step) = 0;

  /// Whether the edit gains only by closing gaps, and not by shortening or overlapping GPU work.
  virtual bool only_closes_gaps() const { return true; }

  /// Whether it removes waits, which may also have kept streams from running side by side.
  virtual bool frees_streams() const { return false; }

  /// Asked only if the saving is not trivial.
  virtual std::optional<Finding> conclude(Ns saving) const = 0;
};

// Each is null if the first reading shows that it cannot apply.
std::unique_ptr<Detector> launch_bound(const Evidence& evidence);
std::unique_ptr<Detector> degree_bucketing(const Evidence& evidence);
std::unique_ptr<Detector> device_imbalance(const Evidence& evidence);
std::unique_ptr<Detector> sync_in_loop(const Evidence& evidence);
std::unique_ptr<Detector> alloc_in_loop(const Evidence& evidence);
std::unique_ptr<Detector> pageable_copy(const Evidence& evidence);
std::unique_ptr<Detector> transfer_bound(const Evidence& evidence);
std::unique_ptr<Detector> host_bound(const Evidence& evidence);
std::unique_ptr<Detector> serialized_threads(const Evidence& evidence);
std::unique_ptr<Detector> page_faults(const Evidence& evidence);

// These claim no saving.
std::optional<Finding> incomplete(const Summary& summary);
std::vector<Finding> wrong_timers(const Summary& summary);

class SmallGrids {
 public:
  explicit SmallGrids(const Evidence& evidence) : evidence_(evidence) {}

  void add(const Step& step);
  std::optional<Finding> conclude() const;

 private:
  struct Sum {
    std::int64_t launches = 0, most_blocks = 0, multiprocessors = 0;
    Ns time = 0;
    model::SiteId site = 0;
  };

  const Evidence& evidence_;
  std::map<model::StringId, Sum> by_kernel_;
};

}  // namespace kernscope::analysis
