// What the timeline under the viewer costs, on generated recordings. $KERNSCOPE_BENCH_RECORDING
// names a recording to use in place of the largest.

#include "timeline/timeline.hpp"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "generated_recording.hpp"
#include "store/store.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using timeline::RowKind;
using timeline::Timeline;
using timeline::View;

constexpr std::int64_t largest = 100'000'000;
constexpr int pixels = 1920;

// Of this thread's processor time, so that a busy machine does not count.
double milliseconds_of(auto&& job) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  };
  const double start = now();
  job();
  return now() - start;
}

void query_frame(const Timeline& shown, const View& view) {
  static std::vector<timeline::Piece> pieces;
  static std::vector<float> shares;
  for (timeline::RowId row = 0; row < std::ssize(shown.rows()); ++row) {
    if (shown.rows()[row].kind == RowKind::utilisation)
      shown.shares(row, view, timeline::no_deadline, shares);
    for (int level = 0; level < shown.rows()[row].levels; ++level) {
      shown.pieces(row, level, view, timeline::no_deadline, pieces);
    }
    shown.critical_pieces(row, view, timeline::no_deadline, pieces);
  }
}

// From the whole run down to 100 us, with a pan of a twentieth at each step.
std::vector<View> tour_of(model::Window run) {
  constexpr int frames = 300;
  const auto whole = static_cast<double>(run.end - run.start);
  double centre = static_cast<double>(run.start) + whole / 2;
  std::vector<View> views;
  for (int frame = 0; frame < frames; ++frame) {
    const double width = whole * std::pow(1e5 / whole, frame / (frames - 1.0));
    centre += width / (frame / 4 % 2 == 0 ? 20 : -20);
    views.push_back({std::llround(centre - width / 2), std::llround(centre + width / 2), pixels});
  }
  return views;
}

// `first` includes all reading from disk, as no deadline is set. `again` finds its pages held.
void time_frames(benchmark::State& state, const Timeline& shown) {
  std::vector<double> first, again;
  for (const View& view : tour_of(shown.working_stretch())) {
    first.push_back(milliseconds_of([&] { query_frame(shown, view); }));
    again.push_back(milliseconds_of([&] { query_frame(shown, view); }));
  }
  for (auto [name, times] : {std::pair("first", first), std::pair("again", again)}) {
    std::ranges::sort(times);
    state.counters[name + std::string("_p95_ms")] = times[times.size() * 95 / 100];
    state.counters[name + std::string("_max_ms")] = times.back();
  }
}

void timeline_queries(benchmark::State& state) {
  const TemporaryFolder folder;
  const char* given = state.range() == largest ? std::getenv("KERNSCOPE_BENCH_RECORDING") : nullptr;
  const std::string path = given != nullptr ? given : folder.file("generated.kscope");
  if (given == nullptr) generate_recording(state.range(), path);
  for ([[maybe_unused]] auto round : state) {
    std::shared_ptr<const Timeline> shown;
    state.counters["open_ms"] = milliseconds_of([&] {
      shown = timeline::plain_timeline(std::make_shared<model::Recording>(store::open(path)));
      query_frame(*shown, tour_of(shown->working_stretch()).front());
    });
    state.counters["explain_ms"] =
        milliseconds_of([&] { shown = timeline::explained_timeline(*shown); });
    time_frames(state, *shown);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

BENCHMARK(timeline_queries)
    ->Arg(100'000)
    ->Arg(3'000'000)
    ->Arg(largest)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace kernscope::testing
