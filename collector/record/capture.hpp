#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "model/catalog.hpp"
#include "record/record.hpp"

namespace kernscope::record {

class Archive;

/// Works out when capture is on, from the options and from the switches that the program throws.
/// With several processes or threads, a switch is on while it is on in any of them.
class Capture {
 public:
  enum class Switch { profiler, range, signal };
  static constexpr model::Ns never = std::numeric_limits<model::Ns>::max();

  explicit Capture(const Options& options);

  /// Whether any option limits capture.
  bool is_limited() const { return limited_; }

  /// Changes must come in time order; a late one takes effect at the time of the one before.
  void turn(Switch which, bool on, model::Ns time);
  void toggle_signal(model::Ns time) { turn(Switch::signal, holders_[2] == 0, time); }

  bool contains(model::Ns time) const { return !limited_ || clip({time, time}); }

  /// The part from where it first overlaps a window to where it last does, if it does.
  std::optional<model::Window> clip(model::Window span) const;

  /// After this time capture never comes on again.
  model::Ns deadline() const { return deadline_; }

  /// The windows, cut off at `now`.
  std::vector<model::Window> windows_until(model::Ns now) const;

  void keep(Archive& archive);

 private:
  void update(model::Ns time);

  bool needed_[3];
  int holders_[3] = {};
  model::Ns delay_, duration_;
  bool limited_;
  bool on_ = false;
  model::Ns last_change_ = 0, deadline_ = never;
  std::vector<model::Window> windows_;
};

}  // namespace kernscope::record
