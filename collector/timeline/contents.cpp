#include "timeline/contents.hpp"

namespace kernscope::timeline {

model::Event Contents::event_of(const Item& item) const {
  const Source& source = sources.at(item.row);
  if (source.is_recorded)
    return static_cast<const TrackStrip&>(strip_of(item)).event(index_of(item));
  const auto rest = payload_of<Nested>(item);
  return {item.start, item.end, 0, rest.value, rest.extra, rest.label, source.track};
}

const Explanation::Thread* Contents::thread_of(model::TrackId track) const {
  if (!explanation) return nullptr;
  const model::Track& where = catalog().tracks[track];
  const auto thread = explanation->threads.find({where.process, where.thread});
  return thread != explanation->threads.end() ? &thread->second : nullptr;
}

}  // namespace kernscope::timeline
