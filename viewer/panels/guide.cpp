#include "panels/guide.hpp"

#include "analysis/phase_paths.hpp"

namespace kernscope::viewer {
namespace {

using timeline::Item;
using timeline::Place;

Place around(model::Window window, std::optional<Item> item = std::nullopt) {
  const model::Ns margin = window.end - window.start;
  return {{window.start - margin, window.end + margin}, item};
}

std::optional<Place> first_reading(const timeline::Timeline& timeline, const std::string& place,
                                   model::Window window, const Progress& progress) {
  std::vector<bool> wanted(timeline.look_count());
  for (timeline::LookId id = 0; id < wanted.size(); ++id) {
    wanted[id] = timeline.look(id).text == place;
  }
  const std::optional<Item> item =
      timeline.find(wanted, {.row = -1, .start = window.start}, true, progress);
  if (!item || item->start >= window.end) return std::nullopt;
  // The work of a timer that stopped early lies beyond it, and that is what there is to see.
  const model::Ns work_end = timeline.details(*item).work.value_or(model::Window{}).end;
  return around({item->start, std::max(item->end, work_end)}, item);
}

}  // namespace

model::Window window_of(const Session& session) {
  return session.range().value_or(timeline::all_time);
}

Guide::Guide(Session& session, QObject* parent) : QObject(parent), session_(session) {
  connect(&search_, &Job::failed, &session, &Session::remarked);
  connect(&session, &Session::timeline_changed, &search_, &Job::cancel);
  connect(&session, &Session::revealed, &search_, &Job::cancel);
}

void Guide::to_longest(timeline::Subjects subjects, model::Ns most) {
  if (!session_.timeline() || subjects.empty()) return;
  const auto& [kind, name, source, target] = *subjects.begin();
  const bool name_is_enough = kind == model::Kind::kernel || kind == model::Kind::call;
  search_.cancel();
  if (name_is_enough && subjects.size() == 1 && most == INT64_MAX) {
    return session_.reveal_named(name);
  }
  const auto work = [timeline = session_.timeline(), subjects = std::move(subjects), most,
                     window = session_.window()](const Progress& progress) -> std::optional<Place> {
    const model::Recording& recording = timeline->recording();
    const auto event = timeline::longest_of(recording, subjects, window, most, progress);
    if (!event) return std::nullopt;
    return around({event->start, event->end},
                  timeline->longest_named(recording.catalog().full_name(*event),
                                          {event->start, event->start + 1}, progress));
  };
  search_.start(work, [this](const auto& place) { arrive(place); });
}

void Guide::to_phase(const std::string& path) {
  if (session_.summary() == nullptr) return;
  search_.cancel();
  const std::vector<analysis::Phase>& phases = session_.summary()->phases;
  analysis::PhasePaths paths;
  for (std::int32_t index = 0; index < std::ssize(phases); ++index) {
    if (paths.next(phases[index]) == path) return session_.reveal_phase(index);
  }
  arrive(std::nullopt);
}

void Guide::to_timer(const std::string& place) {
  if (!session_.timeline()) return;
  search_.start([timeline = session_.timeline(), place, window = session_.window()](
                    const Progress& tell) { return first_reading(*timeline, place, window, tell); },
                [this](const auto& found) { arrive(found); });
}

void Guide::to_window(model::Window window) {
  session_.reveal(around(window));
}

void Guide::arrive(const std::optional<Place>& place) {
  if (place) return session_.reveal(*place);
  Q_EMIT session_.remarked(session_.range() ? "It does not occur in the selected range."
                                            : "It does not occur here.");
}

}  // namespace kernscope::viewer
