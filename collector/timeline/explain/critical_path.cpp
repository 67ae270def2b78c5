#include "timeline/explain/critical_path.hpp"

namespace kernscope::timeline {
namespace {

constexpr std::int64_t page_links = 4096;

/// Takes stretches latest first, and joins those that meet.
class Stretches {
 public:
  explicit Stretches(const Shelf& shelf) : shelf_(shelf) {}

  void add(model::TrackId track, Ns start, Ns end) {
    if (start >= end) return;
    if (track != track_ || end != held_.start) {
      write_held();
      track_ = track;
      held_.end = end;
    }
    held_.start = start;
  }

  std::map<model::TrackId, Packed> finish() {
    write_held();
    std::map<model::TrackId, Packed> strips;
    for (auto& [track, writer] : writers_) strips[track] = writer.finish();
    return strips;
  }

 private:
  void write_held() {
    if (held_.start == held_.end) return;
    writers_.try_emplace(track_, shelf_)
        .first->second.add(Glance::of(held_.start, held_.end, Looks::critical));
  }

  const Shelf& shelf_;
  std::map<model::TrackId, StripWriter> writers_;
  model::TrackId track_ = 0;
  Window held_;
};

}  // namespace

void CriticalPath::Log::issued(Time& time, const analysis::Step& step) {
  if (step.thread == model::unknown) return;
  add(time, time.own_code + step.own, step.call.track);
  last_caller = step.call.track;
}

void CriticalPath::Log::ran(Time& end, const analysis::Work& work) {
  add(end, work.duration, work.operation->event.track);
}

void CriticalPath::Log::add(Time& end, Ns length, model::TrackId track) {
  page_.add_near(end.ns, std::exchange(reached_, end.ns));
  page_.add(std::max<Ns>(length, 0));
  page_.add(size_ - end.link);
  page_.add(track);
  end = {end.ns, size_};
  if (++size_ % page_links != 0) return;
  pages_.push_back(file_.append(page_.bytes));
  page_.bytes.clear();
  reached_ = 0;
}

const CriticalPath::Link& CriticalPath::Log::at(std::int64_t index) {
  if (held_page_ != index / page_links) {
    held_page_ = index / page_links;
    const std::string page =
        held_page_ < std::ssize(pages_) ? file_.read(pages_[held_page_]) : page_.bytes;
    model::Unpacker bytes(page);
    held_.clear();
    for (Ns end = 0; !bytes.empty();) {
      end = bytes.next_near(end);
      const Ns start = end - bytes.next();
      const std::int64_t before = held_page_ * page_links + std::ssize(held_) - bytes.next();
      held_.push_back({start, end, before, static_cast<model::TrackId>(bytes.next())});
    }
  }
  return held_[index % page_links];
}

std::map<model::TrackId, Packed> CriticalPath::finish(const Shelf& shelf,
                                                      const Progress& progress) {
  Log& log = replay_.marker;
  Stretches stretches(shelf);
  // What follows the last call and the last operation is the program's own code.
  if (log.last_caller) stretches.add(*log.last_caller, replay_.end().ns, run_end_);
  for (std::int64_t index = replay_.end().link, taken = 0; index != no_link; ++taken) {
    if (taken % page_links == 0)
      progress(1 - static_cast<double>(index) / static_cast<double>(log.size()));
    const Link& link = log.at(index);
    stretches.add(link.track, link.start, link.end);
    index = link.before;
  }
  return stretches.finish();
}

}  // namespace kernscope::timeline
