// What the viewer and the timeline under it cost, on generated recordings.
// $KERNSCOPE_BENCH_RECORDING names a recording to use in place of the largest.

#include "timeline/timeline.hpp"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <sstream>

#include "generated_recording.hpp"
#include "store/store.hpp"
#include "testing/command.hpp"
#include "testing/files.hpp"
#include "tour.hpp"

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

void query_frame(const Timeline& shown, model::Window window) {
  const View view{window.start, window.end, pixels};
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

// `first` includes all reading from disk, as no deadline is set. `again` finds its pages held.
void time_frames(benchmark::State& state, const Timeline& shown) {
  std::vector<double> first, again;
  for (const model::Window view : tour_of(shown.working_stretch())) {
    first.push_back(milliseconds_of([&] { query_frame(shown, view); }));
    again.push_back(milliseconds_of([&] { query_frame(shown, view); }));
  }
  for (auto [name, times] : {std::pair("first", first), std::pair("again", again)}) {
    std::ranges::sort(times);
    state.counters[name + std::string("_p95_ms")] = times[times.size() * 95 / 100];
    state.counters[name + std::string("_max_ms")] = times.back();
  }
}

std::string recording_of(std::int64_t events) {
  const char* given = std::getenv("KERNSCOPE_BENCH_RECORDING");
  if (events == largest && given != nullptr) return given;
  static const TemporaryFolder folder;
  std::string path = folder.file(std::to_string(events) + ".kscope");
  if (!exists(path)) generate_recording(events, path);
  return path;
}

void viewer_window(benchmark::State& state) {
  const std::string path = recording_of(state.range());
  for ([[maybe_unused]] auto round : state) {
    const Outcome outcome =
        run({{"xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1200x24",
              built_file("tests/frame_times"), path}});
    if (outcome.exit_code != 0) state.SkipWithError(outcome.err.c_str());
    std::istringstream figures(outcome.out);
    for (std::string name; figures >> name;) figures >> state.counters[name].value;
    state.counters["peak_MB"] = static_cast<double>(outcome.peak_memory_kb) / 1024;
  }
}

void timeline_queries(benchmark::State& state) {
  const std::string path = recording_of(state.range());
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

BENCHMARK(viewer_window)->Arg(100'000)->Arg(largest)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK(timeline_queries)
    ->Arg(100'000)
    ->Arg(3'000'000)
    ->Arg(largest)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace kernscope::testing
