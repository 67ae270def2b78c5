// The report needs only sums. A timeline needs each thing that went into them, and observes it
// here.
#pragma once

#include <span>

#include "analysis/explanation.hpp"
#include "model/catalog.hpp"

namespace kernscope::analysis {

struct Lap;
struct Operation;
struct Step;
struct Survey;

/// What two threads write should lie this far apart.
inline constexpr std::size_t cache_line = 64;

/// Given in `Settings`, and found in `Survey`; null for an ordinary report. A `node` is a phase as
/// the second reading numbers them.
class Observer {
 public:
  struct GapPart {
    Cause cause = Cause::unknown;
    std::optional<model::LabelId> call;  // That the thread was in, or that launched what came next.
    std::int32_t node = model::unknown;
    Ns time = 0;  // While capture was on.
  };

  virtual ~Observer() = default;

  /// The device holds so many bytes from this time on. In time order for each device.
  virtual void memory_held(model::DeviceId device, Ns time, std::int64_t bytes) = 0;
  virtual void tensors_held(model::DeviceId device, Ns time, std::int64_t bytes) = 0;

  /// Before all that follows. The survey lasts until `finish`.
  virtual void begin(const Survey& survey) = 0;

  /// Each call with its work, other than a poll; and each operation that has no launch.
  virtual void step(const Step& step) = 0;

  /// The same steps. This and `flagged` come later and on another thread, while the rest go on.
  virtual void replayed(const Step& step) = 0;

  /// Operations come in the order in which they start, each after the gap that it ends.
  virtual void operation(const Operation& operation) = 0;

  /// The parts follow each other from `start` on.
  virtual void gap(Ns start, const Operation& next, std::span<const GapPart> parts) = 0;

  virtual void phase_begins(const model::Event& range) = 0;
  virtual void phase_ends(const model::Event& range, std::int32_t node, std::int32_t depth,
                          const SpanTimes& times) = 0;

  /// `timer` is an index into Summary::timers.
  virtual void reading(std::size_t timer, const Lap& lap) = 0;

  /// A detector would change this step; and, at the end, it has made the finding with this id.
  virtual void flagged(std::size_t detector, const Step& step) = 0;
  virtual void concluded(std::size_t detector, const std::string& id) = 0;

  /// `nodes` has the node of each of Summary::phases.
  virtual void finish(const std::vector<std::int32_t>& nodes) = 0;
};

}  // namespace kernscope::analysis
