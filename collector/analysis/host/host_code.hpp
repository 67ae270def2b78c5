// What the program's own code did while the GPU waited. docs/host-code.md defines the terms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/activity.hpp"

namespace kernscope::analysis {

using model::Ns;
using FrameId = std::int32_t;  // An index into HostCode::frames, where 0 stands for no frame.

enum class HostTime : std::uint8_t { gaps, before_cuda };

struct HostCode {
  struct Frame {
    std::string function, file;  // The file may be a module's. Either may be empty.
    std::int32_t line = 0;
    FrameId caller = 0;
    bool is_users = false, is_operator = false;
  };

  /// The time at one of the user's lines, or at the best that the stack offers in its place.
  struct Place {
    HostTime when = HostTime::gaps;
    std::int32_t phase = model::unknown;  // The innermost, as an index into Summary::phases.
    model::Activity activity = model::Activity::unspecified;
    FrameId frame = 0;
    FrameId callee = 0;  // The library's function that has most of that time.
    Ns time = 0;
  };

  /// Time in one stack. A sample's starts and ends at the moment at which it was read.
  struct Spell {
    Ns start = 0, end = 0, time = 0;
    FrameId stack = 0;  // Its innermost frame.
    std::int32_t phase = model::unknown;
    model::Activity activity = model::Activity::unspecified;
    HostTime when = HostTime::gaps;
    Ns gap_start = 0;
  };

  std::vector<Frame> frames{Frame{}};

  /// The longest first. Those of gaps sum to the gaps of the cause `host`, and the others to the
  /// time before the first call. A place with no frame and no activity holds what was not seen.
  std::vector<Place> places;

  std::vector<Spell> spells;  // By end. Kept only along with iterations.
  Ns longest_spell = 0;
  bool is_sampled = false;  // The times are then estimates.
};

inline bool was_seen(const HostCode::Place& place) {
  return place.frame != 0 || place.activity != model::Activity::unspecified;
}

/// "Graph::load", with no template arguments, or else the module's name; "unknown code" for no
/// frame.
std::string name_of(const HostCode::Frame& frame);

/// "train.py:41", or the module's name; empty if that adds nothing to the name.
std::string location_of(const HostCode::Frame& frame);

/// "tokenize (train.py:41)".
std::string text_of(const HostCode::Frame& frame);

/// "tokenize (train.py:41), computing".
std::string text_of(const HostCode& code, const HostCode::Place& place);

Ns total_time(const HostCode& code, HostTime when);

/// The places that were seen, summed by function and activity, the longest first. Each has the
/// line, phase and callee of its longest part.
std::vector<HostCode::Place> by_function(const HostCode& code,
                                         const std::vector<HostCode::Place>& places, HostTime when);

/// The spells summed by place, the longest first.
std::vector<HostCode::Place> places_of(const HostCode& code,
                                       const std::vector<HostCode::Spell>& spells);

/// The time of each stack and activity within the window, the longest first. Given the start of a
/// gap, it leaves out those of other devices.
std::vector<HostCode::Spell> stacks_in(const HostCode& code, model::Window window, HostTime when,
                                       std::optional<Ns> gap_start = {});

}  // namespace kernscope::analysis
