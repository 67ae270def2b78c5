#pragma once

#include "model/builder.hpp"
#include "record/capture.hpp"
#include "record/clocks.hpp"
#include "record/site_book.hpp"
#include "store/store.hpp"

namespace kernscope::record {

/// How far the file had come at a checkpoint.
struct Commit {
  std::int64_t events = 0;
  std::size_t tracks = 0, processes = 0;

  void keep(Archive& archive);
};

/// An unfinished file, as it was at a checkpoint.
struct Earlier {
  model::Catalog catalog;
  std::int64_t events = 0;
};

/// Where the decoders of all processes put events: the file, with its clock and its limits.
class Destination {
 public:
  /// The file is empty, unless this goes on from an `earlier` state of it.
  Destination(const std::string& path, const Options& options, const Earlier* earlier);

  /// Ignored once the file is full.
  void add(const model::Event& event) {
    if (room_ == 0) measure_room();
    if (room_ == 0) return;
    --room_;
    builder.add(event);
  }

  /// Adds the part of a range or mark that lies in the capture windows.
  void add_clipped(model::Event event) {
    event.end = std::max(event.start, event.end);
    if (!capture.is_limited() || clip(event)) add(event);
  }

  bool is_full() const { return full_; }

  /// When a process that is found dead has ended: just now, if a collector was watching.
  model::Ns end_of_life() {
    return last_watched ? std::max(*last_watched, std::min(clock.latest(), now)) : now;
  }

  store::Writer file;
  model::Builder builder{file};
  SiteBook sites{*this};
  Capture capture;
  TickClock clock;
  model::Ns now = 0;                      // No event that is being decoded is later.
  std::optional<model::Ns> last_watched;  // Set in a recovery.

 private:
  bool clip(model::Event& event) const;
  void measure_room();

  std::int64_t max_bytes_;
  std::int64_t room_;  // Events that surely fit.
  bool full_ = false;
};

}  // namespace kernscope::record
