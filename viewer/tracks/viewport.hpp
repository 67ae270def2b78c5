#pragma once

#include <chrono>
#include <vector>

#include "model/catalog.hpp"

namespace kernscope::viewer {

/// Which stretch of time is on the screen. It glides to where it is sent, and remembers the way.
class Viewport {
 public:
  /// Keeps what is shown, as far as the run allows.
  void set_run(model::Window run);

  /// Lets it go this far from the start of a shorter run.
  void set_least_extent(model::Ns extent) { least_extent_ = extent; }

  model::Window shown() const { return window_of(shown_); }
  model::Window target() const { return window_of(target_); }
  model::Window run() const { return run_; }

  // Steps that follow each other closely are one entry of the history.

  /// The time at this share of the width stays where it is. A factor under 1 zooms in.
  void zoom(double factor, double anchor);
  void pan(double widths);

  /// With a small margin.
  void go_to(model::Window window);

  // These take effect at once, and leave no entry in the history.
  void place(model::Window window);
  void shift(model::Ns time);
  void set_length(model::Ns length);  // About the middle.

  bool can_go_back() const { return !past_.empty(); }
  bool can_go_forward() const { return !future_.empty(); }
  void back() { retrace(past_, future_); }
  void forward() { retrace(future_, past_); }

  /// Whether the user has gone anywhere.
  bool was_moved() const { return can_go_back() || can_go_forward(); }

  bool is_gliding() const { return shown_ != target_; }
  void advance(double seconds);
  void arrive() { shown_ = target_; }

 private:
  /// From the start of the run, as a double cannot hold a Unix time to the nanosecond.
  struct Stretch {
    double start = 0, length = 1;
    bool operator==(const Stretch&) const = default;
  };

  model::Window window_of(Stretch stretch) const;
  Stretch framing(model::Window window) const;
  double extent() const;
  double allowed_length(double length) const;
  Stretch allowed(Stretch stretch) const;
  void step_to(Stretch stretch);
  void remember();
  void retrace(std::vector<Stretch>& from, std::vector<Stretch>& to);

  model::Window run_;
  model::Ns least_extent_ = 0;
  Stretch shown_, target_;
  std::vector<Stretch> past_, future_;
  std::chrono::steady_clock::time_point last_step_;
};

}  // namespace kernscope::viewer
