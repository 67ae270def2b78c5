#include "analysis/explain.hpp"

#include "analysis/findings/advisor.hpp"
#include "analysis/kernels/shape_sums.hpp"
#include "analysis/kernels/typical_launch.hpp"
#include "analysis/memory/peaks.hpp"
#include "analysis/replay/step_relay.hpp"
#include "analysis/time/clock_timers.hpp"
#include "analysis/time/distortion.hpp"
#include "analysis/time/event_timers.hpp"
#include "analysis/time/launch_times.hpp"
#include "analysis/time/run_parts.hpp"

namespace kernscope::analysis {
namespace {

using What = Linker::Item::What;

class Explainer {
 public:
  Explainer(const model::Recording& recording, const Survey& survey, Summary& summary)
      : recording_(recording),
        survey_(survey),
        summary_(summary),
        loops_(catalog_.processes.size()) {
    if (observer_ != nullptr) observer_->begin(survey);
    for (std::int32_t index = 0; index < std::ssize(summary.loops); ++index) {
      if (summary.loops[index].parent == model::unknown)
        loops_[summary.loops[index].process].push_back(index);
    }
  }

  void add(const Linker::Item& item) {
    switch (item.what) {
      case What::call:
        memory_.add_call(item.event);
        return add(graph_.add_call(item.event, item.operations));
      case What::clock_read: return clock_timers_.add(item.event);
      case What::note: return phases_.note(item.event);
      case What::range_begin: return begin(item.event);
      case What::range_end: return end(item.event);
      case What::operation_start:
        shapes_.add(item.event);
        // A migration holds up a kernel, and is in no stream's order.
        if (!item.operations->has_launch && !is_migration(catalog_.label(item.event))) {
          add(graph_.add_unlaunched(*item.operations));
        }
        return gaps_.add(*item.operations);
    }
  }

  void finish() {
    relay_.finish();
    if (range_times_) std::exchange(range_times_, nullptr)->finish(summary_);
    gaps_.finish(summary_, names_);
    launch_times_.finish(summary_, names_);
    summary_.phases = phases_.as_tree();
    summary_.notes = phases_.notes_of_run();
    summary_.operators = operators_.by_name();
    summary_.timers = timer_sums_.judge(catalog_, names_);
    summary_.distortion = distortion_of(recording_, survey_, summary_);
    summary_.memory = memory_.finish();
    auto shapes = std::make_shared<KernelShapes>(shapes_.finish());
    shapes->dominant = launch_picker_.finish(evidence_.working_time());
    summary_.kernel_shapes = std::move(shapes);
    summary_.findings = advisor_.findings(graph_.recorded().end().ns);
    // What follows the last call and the last operation is the program's own code.
    summary_.critical_path = advisor_.unedited_end().path;
    summary_.critical_path[PathPart::host] += catalog_.run.end - graph_.recorded().end().ns;
    if (observer_ != nullptr) observer_->finish(phases_.in_tree_order());
  }

 private:
  PhaseTree& tree_of(const model::Event& range) {
    return catalog_.label(range).kind == model::Kind::range ? phases_ : operators_;
  }

  void begin(const model::Event& range) {
    memory_.advance(range.start - 1);
    gaps_.note_boundary(range, range.start);
    PhaseTree& tree = tree_of(range);
    if (&tree == &phases_ && range_times_) range_times_->add(range);
    if (&tree == &phases_ && observer_ != nullptr) observer_->phase_begins(range);
    tree.begin(range);
  }

  void end(const model::Event& range) {
    memory_.advance(range.end);
    gaps_.note_boundary(range, range.end);
    PhaseTree& tree = tree_of(range);
    const PhaseTree::Node node = tree.end(range);
    if (&tree == &phases_) memory_.end_phase(range, node);
  }

  std::int32_t loop_of(const Step& step) const {
    const std::vector<std::int32_t>& loops = loops_[survey_.threads[step.thread].process];
    const auto loop = std::partition_point(loops.begin(), loops.end(), [&](std::int32_t index) {
      return summary_.loops[index].last_correlation < step.call.correlation;
    });
    const bool inside =
        loop != loops.end() && summary_.loops[*loop].first_correlation <= step.call.correlation;
    return inside ? *loop : model::unknown;
  }

  void add(Step& step) {
    if (step.thread != model::unknown) {
      step.loop = loop_of(step);
      step.phase = phases_.current(step.thread);
      step.framework_op = operators_.current(step.thread);
      for (const Work& work : step.work) {
        work.operation->phase = step.phase;
        work.operation->framework_op = step.framework_op;
      }
    }
    gaps_.add(step);
    if (step.is_poll) return;
    spans_.add(step);
    event_timers_.add(step);
    if (observer_ != nullptr) observer_->step(step);
    relay_.add(step);
  }

  // On the other thread. These read only the step, the catalog and what the first reading found.
  void replay(const Step& step) {
    launch_times_.add(step);
    launch_picker_.add(step);
    advisor_.add(step);
    if (observer_ != nullptr) observer_->replayed(step);
  }

  const model::Recording& recording_;
  const model::Catalog& catalog_ = recording_.catalog();
  const Survey& survey_;
  Summary& summary_;
  Observer* const observer_ = survey_.observer;
  std::vector<std::vector<std::int32_t>> loops_;  // By process: the outermost, in order.

  // Null if the first reading has summed them.
  std::unique_ptr<Analysis> range_times_ = survey_.range_names.has_doubtful_numbers()
                                               ? nullptr
                                               : range_times(catalog_, survey_.range_names);
  Names names_{catalog_, summary_};
  Graph graph_{recording_, survey_};
  Spans spans_{catalog_, survey_};
  PhaseTree phases_{catalog_, survey_, summary_, spans_};
  PhaseTree operators_{catalog_, survey_, summary_, spans_};
  GapCauses gaps_{recording_, survey_, graph_, phases_, operators_, summary_.parts};
  TimerSums timer_sums_{catalog_, observer_};
  ClockTimers clock_timers_{survey_, graph_, spans_, timer_sums_};
  EventTimers event_timers_{catalog_, survey_, graph_, spans_, timer_sums_};
  MemoryPeaks memory_{recording_, survey_, summary_, names_, phases_, operators_};
  ShapeSums shapes_{recording_, summary_, survey_.kernel_rows};
  Evidence evidence_{recording_, catalog_, survey_,    summary_,
                     names_,     phases_,  operators_, gaps_.host_waits()};

  alignas(cache_line) LaunchTimes launch_times_{catalog_, summary_, survey_.kernel_rows};
  LaunchPicker launch_picker_{catalog_, summary_};
  Advisor advisor_{evidence_};
  alignas(cache_line) StepRelay relay_{[this](const Step& step) { replay(step); }};
};

}  // namespace

void explain(const model::Recording& recording, const Survey& survey, Summary& summary,
             const Progress& progress) {
  summary.parts = cut_run(recording, summary);
  Explainer explainer(recording, survey, summary);
  Linker linker(recording, progress);
  while (const Linker::Item* item = linker.next()) explainer.add(*item);
  explainer.finish();
}

}  // namespace kernscope::analysis
