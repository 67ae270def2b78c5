#include <map>
#include <numeric>

#include "analysis/analysis.hpp"
#include "analysis/loops/tree.hpp"
#include "analysis/replay/call_classes.hpp"

namespace kernscope::analysis {
namespace {

using namespace looping;

/// By start. A parent starts no later than its children and precedes them, so it stays ahead.
std::vector<Loop> by_start(std::vector<Loop> loops) {
  std::vector<std::size_t> order(loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return loops[index].start; });
  std::vector<std::int32_t> place(loops.size());
  std::vector<Loop> sorted;
  for (const std::size_t index : order) {
    place[index] = static_cast<std::int32_t>(sorted.size());
    Loop& loop = sorted.emplace_back(std::move(loops[index]));
    if (loop.parent != model::unknown) loop.parent = place[static_cast<std::size_t>(loop.parent)];
  }
  return sorted;
}

class LoopAnalysis final : public Analysis {
 public:
  LoopAnalysis(const model::Catalog& catalog, IterationFile iteration_file)
      : catalog_(catalog),
        iteration_file_(std::move(iteration_file)),
        forecast_(catalog),
        by_track_(catalog.tracks.size()) {}

  bool wants(model::Kind kind) const override { return model::runs_on_gpu(kind); }

  void add(const model::Event& event) override {
    const model::Label& label = catalog_.label(event);
    if (is_migration(label)) return;
    Sequence*& sequence = by_track_[event.track];
    if (sequence == nullptr) {
      sequence =
          &sequences_.try_emplace(catalog_.track(event).process, catalog_, file_).first->second;
    }
    sequence->steps.push_back(forecast_.step(event.track, label.name));
    sequence->details.push_back({event.start, event.end, event.correlation,
                                 static_cast<std::uint32_t>(event.value), event.label});
  }

  void finish(Summary& summary) override {
    Search search(catalog_.strings.size());
    std::vector<Loop> all;
    while (!sequences_.empty()) {
      const auto entry = sequences_.extract(sequences_.begin());
      const auto first = static_cast<std::int32_t>(all.size());
      for (Loop& loop : loops_of(entry.mapped(), search, iteration_file_)) {
        loop.process = entry.key();
        if (loop.parent != model::unknown) loop.parent += first;
        all.push_back(std::move(loop));
      }
    }
    summary.loops = by_start(std::move(all));
  }

 private:
  const model::Catalog& catalog_;
  IterationFile iteration_file_;
  Forecast forecast_;
  PageFile file_;
  std::map<model::ProcessId, Sequence> sequences_;
  std::vector<Sequence*> by_track_;
};

}  // namespace

std::unique_ptr<Analysis> loops(const model::Catalog& catalog, const IterationFile& file) {
  return std::make_unique<LoopAnalysis>(catalog, file);
}

}  // namespace kernscope::analysis
