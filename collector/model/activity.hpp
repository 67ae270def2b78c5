// What a thread does while it is in its own code, and how its stack tells.
#pragma once

#include <span>
#include <string_view>

#include "model/catalog.hpp"

namespace kernscope::model {

class Builder;

enum class Activity : std::uint8_t {
  unspecified,
  computing,
  system,
  gc,
  import,
  jit,
  // Waiting, from here on.
  worker,
  pipe,
  lock,
  gil,
  file,
  sleep,
  wait
};

/// These name the events of samples in a file.
inline constexpr std::string_view activity_names[] = {
    "unknown", "computing", "system", "gc",   "import", "jit", "worker",
    "pipe",    "lock",      "gil",    "file", "sleep",  "wait"};

constexpr std::string_view name_of(Activity activity) {
  return activity_names[static_cast<std::size_t>(activity)];
}

constexpr bool is_waiting(Activity activity) {
  return activity >= Activity::worker;
}

Activity activity_named(std::string_view name);

/// "waiting for a lock"; empty if it is unspecified.
std::string_view phrase_for(Activity activity);

/// The wait in a function of the C library, or one of Python's of the same name; else unspecified.
Activity wait_in(std::string_view function);

/// Site::ordinal of a frame that is not the user's.
inline constexpr std::int32_t library_frame = -1;

/// Event::extra of a sample that was measured from start to end. Any other was read at its end, and
/// stands for its length.
inline constexpr std::int64_t measured_sample = 1;

struct FrameName {
  std::string_view file, function;
};

/// What the frames add to what was seen. They are those inside the innermost of the user's,
/// innermost first.
Activity refined(Activity seen, std::span<const FrameName> library_frames);

/// The label of a sample with this innermost frame.
Label sample_label(Builder& builder, Activity seen, SiteId innermost);

}  // namespace kernscope::model
