#pragma once

#include "analysis/replay/replay.hpp"
#include "timeline/contents.hpp"

namespace kernscope::timeline {

/// Replays the run as it was, and logs for each call and operation which one it had to follow.
/// Only the end shows which of them count, so the log is then read backwards.
class CriticalPath {
 public:
  explicit CriticalPath(const model::Run& run) : run_end_(run.end) { replay_.start_run(run.start); }

  void add(const analysis::Step& step) { replay_.run(step); }

  /// By track: that of a thread's calls, or a stream.
  std::map<model::TrackId, Packed> finish(const Shelf& shelf, const Progress& progress);

 private:
  static constexpr std::int64_t no_link = -1;

  struct Time {
    Ns ns = analysis::long_ago;
    std::int64_t link = no_link;  // The last that led here.
    Ns own_code = 0;              // That the thread has run since.

    Time plus(Ns lag, analysis::PathPart part) const {
      return {ns + lag, link, part == analysis::PathPart::host ? lag : own_code};
    }
  };

  struct Link {
    Ns start, end;
    std::int64_t before;
    model::TrackId track;
  };

  class Log {
   public:
    void issued(Time& time, const analysis::Step& step);
    void ran(Time& end, const analysis::Work& work);

    /// Once all is logged. It is quick only for falling indexes.
    const Link& at(std::int64_t index);
    std::int64_t size() const { return size_; }

    std::optional<model::TrackId> last_caller;

   private:
    void add(Time& end, Ns length, model::TrackId track);

    SpillFile file_;
    std::vector<SpillFile::Extent> pages_;
    model::Packer page_;
    std::int64_t size_ = 0, held_page_ = -1;
    Ns reached_ = 0;
    std::vector<Link> held_;
  };

  Ns run_end_;
  analysis::BasicReplay<Time, Log> replay_;
};

}  // namespace kernscope::timeline
