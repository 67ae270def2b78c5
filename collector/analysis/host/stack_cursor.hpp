#pragma once

#include "analysis/host/frame_book.hpp"
#include "model/recording.hpp"

namespace kernscope::analysis {

/// Follows one thread's stack through time: by its samples, or by a framework's nested events.
class StackCursor {
 public:
  StackCursor(const model::Recording& recording, model::TrackId track, FrameBook& frames);

  /// Adds the spells within that stretch. It only goes forwards, and finds nothing behind it.
  void find(Ns from, Ns to, std::vector<HostCode::Spell>& spells);

 private:
  struct Open {
    model::Event event;
    FrameId frame = 0;
  };

  void find_samples(Ns from, Ns to, std::vector<HostCode::Spell>& spells);
  void find_nested(Ns from, Ns to, std::vector<HostCode::Spell>& spells);
  FrameId innermost_frame();

  const model::Catalog& catalog_;
  FrameBook& frames_;
  bool has_samples_;
  model::EventStream events_;
  const model::Event* next_;
  std::vector<Open> open_;  // Those that have begun. Nested ones are outermost first,
  std::size_t framed_ = 0;  // and so many of them have their frame.
  Ns reached_ = INT64_MIN;
};

}  // namespace kernscope::analysis
