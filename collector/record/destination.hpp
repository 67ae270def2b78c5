#pragma once

#include "model/builder.hpp"
#include "record/capture.hpp"
#include "record/clocks.hpp"
#include "record/site_book.hpp"
#include "store/store.hpp"

namespace kernscope::record {

/// Where the decoders of all processes put events: the file, with its clock and its limits.
class Destination {
 public:
  Destination(const std::string& path, const Options& options);

  /// Ignored once the file is full.
  void add(const model::Event& event) {
    if (room_ == 0) measure_room();
    if (room_ == 0) return;
    --room_;
    builder.add(event);
  }

  /// Adds the part of a range or mark that lies in the capture windows.
  void add_clipped(model::Event event);

  bool is_full() const { return full_; }

  store::Writer file;
  model::Builder builder{file};
  SiteBook sites{*this};
  Capture capture;
  TickClock clock;
  model::Ns now = 0;  // No event that is being decoded is later.

 private:
  void measure_room();

  std::int64_t max_bytes_;
  std::int64_t room_;  // Events that surely fit.
  bool full_ = false;
};

}  // namespace kernscope::record
