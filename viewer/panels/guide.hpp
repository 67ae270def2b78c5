#pragma once

#include "base/session.hpp"
#include "timeline/breakdown.hpp"

namespace kernscope::viewer {

/// The selected range, or else all time.
model::Window window_of(const Session& session);

/// Leads the timeline to what a row or a bar stands for, within the selected range.
class Guide : public QObject {
 public:
  Guide(Session& session, QObject* parent);

  /// The longest of those that took no more than `most`.
  void to_longest(timeline::Subjects subjects, model::Ns most = INT64_MAX);

  void to_phase(const std::string& path);   // Its longest call.
  void to_timer(const std::string& place);  // Its first reading.
  void to_window(model::Window window);

 private:
  void arrive(const std::optional<timeline::Place>& place);

  Session& session_;
  Job search_;
};

}  // namespace kernscope::viewer
