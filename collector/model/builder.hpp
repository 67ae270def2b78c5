#pragma once

#include <memory>
#include <string_view>

#include "model/block.hpp"

namespace kernscope::model {

/// The one way into a recording, for the recorder and the importers alike. It interns names,
/// labels and tracks, takes events in any order, and hands them on in sorted blocks.
class Builder {
 public:
  explicit Builder(BlockSink& sink);
  ~Builder();

  /// For the run, processes, notices and the like. Strings, sites, labels, tracks, devices,
  /// threads, contexts and streams are added only through the functions below.
  Catalog& catalog() { return catalog_; }

  /// Invalid UTF-8 is repaired.
  StringId string(std::string_view text);

  /// A copy or memset gets its name here, such as "memcpy HtoD".
  LabelId label(Label label);

  /// Gives the event the label with this name. A number that ends the name moves into the event,
  /// so that `step#11` and `step#12` share one label, and a long run adds no names.
  void name_range(Event& event, Label label, std::string_view name);

  SiteId site(const Site& site);
  TrackId track(const Track& track);
  ProcessId add_process(Process process);

  /// The device with this one's uuid, if it has one and it is known. Otherwise it is added, under
  /// the next free number if its own is taken.
  DeviceId add_device(Device device);

  void name_thread(ProcessId process, std::int64_t thread, std::string_view name);

  /// These find the entry or add it. The reference lasts until the next call.
  Context& context(ProcessId process, std::int32_t context);
  Stream& stream(ProcessId process, std::int32_t context, std::int32_t stream);

  /// The event must not end before it starts.
  void add(const Event& event);

  /// Hands on every event added so far, and widens the run to hold them.
  void flush();

 private:
  struct Indexes;

  void flush_track(std::vector<Event>& events);

  BlockSink& sink_;
  Catalog catalog_;
  std::unique_ptr<Indexes> indexes_;
  std::vector<std::vector<Event>> pending_;  // By track.
  std::size_t pending_count_ = 0;
  bool has_events_ = false;
};

}  // namespace kernscope::model
