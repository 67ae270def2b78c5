// What the viewer's panels wait for, on a generated recording. Merely reading the same events is
// the floor.

#include "timeline/breakdown.hpp"

#include <benchmark/benchmark.h>

#include "generated_recording.hpp"
#include "store/store.hpp"
#include "testing/files.hpp"
#include "timeline/timeline.hpp"

namespace kernscope::testing {
namespace {

using timeline::all_time;
using timeline::Timeline;

const Timeline& explained() {
  static const TemporaryFolder folder;
  static const auto shown = [] {
    const std::string path = folder.file("run.kscope");
    generate_recording(2'000'000, path);
    return timeline::explained_timeline(
        *timeline::plain_timeline(std::make_shared<model::Recording>(store::open(path))));
  }();
  return *shown;
}

void read_operations(const Timeline& shown) {
  const model::Recording& recording = shown.recording();
  std::vector<model::Event> events;
  for (const model::Block& block : recording.blocks()) {
    if (recording.catalog().tracks[block.track].lane == model::Lane::stream) {
      recording.read(block, events);
    }
  }
}

void make_tables(const Timeline& shown) {
  timeline::operations_in(shown.recording(), *shown.summary(), all_time);
}

void make_histogram(const Timeline& shown) {
  const std::string& name = shown.summary()->kernels.at(0).name;
  timeline::histogram_of(shown.recording(), {{model::Kind::kernel, name}}, all_time);
}

void make_bars(const Timeline& shown) {
  const auto gaps_in = [&](model::Window window) { return shown.gaps_in(window); };
  const auto loop = std::ranges::max_element(shown.summary()->loops, {}, &analysis::Loop::total);
  timeline::iteration_bars(*loop->series, all_time, 800, {gaps_in});
}

void breakdown(benchmark::State& state, void (*job)(const Timeline&)) {
  const Timeline& shown = explained();
  while (state.KeepRunning()) job(shown);
  const analysis::Totals& totals = shown.summary()->totals;
  state.SetItemsProcessed(state.iterations() * (totals.kernels + totals.copies));
}

BENCHMARK_CAPTURE(breakdown, floor, read_operations)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(breakdown, tables, make_tables)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(breakdown, histogram, make_histogram)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(breakdown, iterations, make_bars)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace kernscope::testing
