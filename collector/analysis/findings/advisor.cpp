#include "analysis/findings/advisor.hpp"

#include "analysis/findings/straggler.hpp"

#include "analysis/findings/pointers.hpp"
#include "analysis/memory/memory_use.hpp"

namespace kernscope::analysis {
namespace {

constexpr Ns min_saving = 200'000;

bool is_trivial(Ns saving, const Evidence& evidence) {
  return saving < min_saving || saving < evidence.working_time() / 20;
}

// Buckets are why the launches are many, so they go first if they explain most of that saving.
void put_cause_first(std::vector<Finding>& findings) {
  const auto symptom = std::ranges::find(findings, "launch-bound", &Finding::id);
  const auto cause = std::ranges::find(symptom, findings.end(), "degree-bucketing", &Finding::id);
  if (cause != findings.end() && cause->saving >= symptom->saving / 2) {
    std::rotate(symptom, cause, cause + 1);
  }
}

// If a replay has priced the imbalance already, it also knows the line. But it blames the rank that
// computes most, also where that waits for another's host.
void add_straggler(const Evidence& evidence, std::vector<Finding>& findings) {
  std::optional<Straggler> straggler = find_straggler(evidence);
  if (!straggler || is_trivial(straggler->finding.saving, evidence)) return;
  Finding& found = straggler->finding;
  if (const auto priced = std::ranges::find(findings, found.id, &Finding::id);
      priced != findings.end()) {
    if (straggler->computes_more) return;
    findings.erase(priced);
  }
  for (Finding& other : findings) {
    std::erase(other.overlaps, found.id);
    other.overlaps.push_back(found.id);
    found.overlaps.push_back(other.id);
  }
  findings.push_back(std::move(found));
}

}  // namespace

Ns Evidence::working_time() const {
  Ns longest = 0;
  for (const DeviceUse& use : summary.devices) {
    longest = std::max(longest, use.busy + use.idle - use.gaps[Cause::startup]);
  }
  return longest;
}

Advisor::Advisor(const Evidence& evidence)
    : evidence_(evidence), small_grids_(evidence), overlap_room_(evidence) {
  unedited_.start_run(evidence.catalog.run.start);
  if (evidence.summary.devices.empty()) return;
  for (const auto make :
       {sync_in_loop, launch_bound, alloc_in_loop, host_bound, transfer_bound, pageable_copy,
        serialized_threads, page_faults, degree_bucketing, device_imbalance}) {
    if (std::unique_ptr<Detector> detector = make(evidence)) {
      trials_.push_back({std::move(detector)});
    }
  }
}

void Advisor::add(const Step& step) {
  if (step.is_poll) return;
  small_grids_.add(step);
  overlap_room_.add(step);
  std::uint32_t editors = 0;
  for (std::size_t index = 0; index < trials_.size(); ++index) {
    Trial& trial = trials_[index];
    if (!trial.detector->applies(step)) {
      if (trial.replay) trial.replay->run(step);
      continue;
    }
    editors |= 1U << index;
    if (Observer* observer = evidence_.survey.observer) observer->flagged(index, step);
    trial.detector->edit(edited_ = step);
    if (!trial.replay) trial.replay = unedited_.branch();
    trial.replay->run(edited_);
  }
  unedited_.run(step);
  for (std::size_t index = 0; editors >> index != 0; ++index) {
    if ((editors >> index & 1) != 0) trials_[index].shares_steps_with |= editors;
  }
}

// An edit must gain nothing from work that ran while capture was off.
Ns Advisor::most_saving(const Detector& detector) const {
  const Totals& totals = evidence_.summary.totals;
  if (!detector.only_closes_gaps()) return totals.captured;
  const Ns overlap = detector.frees_streams() ? overlap_room_.total() : 0;
  return std::min(totals.gpu_idle + overlap, totals.captured);
}

std::vector<Finding> Advisor::priced_findings(Ns recorded_end) const {
  std::vector<Finding> findings;
  std::vector<std::size_t> sources;
  for (std::size_t index = 0; index < trials_.size(); ++index) {
    const std::optional<Replay>& replay = trials_[index].replay;
    if (!replay) continue;
    const Ns saving =
        std::min(recorded_end - replay->end().ns, most_saving(*trials_[index].detector));
    if (is_trivial(saving, evidence_)) continue;
    std::optional<Finding> finding = trials_[index].detector->conclude(saving);
    if (!finding) continue;
    // A detector may know of a limit that the replay does not.
    if (finding->saving == 0) finding->saving = saving;
    if (is_trivial(finding->saving, evidence_)) continue;
    if (Observer* observer = evidence_.survey.observer) observer->concluded(index, finding->id);
    findings.push_back(std::move(*finding));
    sources.push_back(index);
  }
  for (std::size_t one = 0; one < findings.size(); ++one) {
    for (std::size_t other = 0; other < findings.size(); ++other) {
      const bool share_steps = (trials_[sources[one]].shares_steps_with >> sources[other] & 1) != 0;
      const bool close_gaps = trials_[sources[one]].detector->only_closes_gaps() &&
                              trials_[sources[other]].detector->only_closes_gaps();
      const Ns available =
          close_gaps ? evidence_.summary.totals.gpu_idle : evidence_.working_time();
      const bool exceed_run = findings[one].saving + findings[other].saving > available;
      if (one != other && (share_steps || exceed_run))
        findings[one].overlaps.push_back(findings[other].id);
    }
  }
  add_straggler(evidence_, findings);
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.saving > b.saving; });
  put_cause_first(findings);
  return findings;
}

std::vector<Finding> Advisor::findings(Ns recorded_end) const {
  std::vector<Finding> findings = wrong_timers(evidence_.summary);
  std::optional<Finding> shortage = out_of_memory(evidence_.summary);
  const bool was_retried = shortage && evidence_.summary.memory->main_failure()->was_retried;
  if (shortage && !was_retried) findings.insert(findings.begin(), *shortage);
  if (auto missing = incomplete(evidence_.summary))
    findings.insert(findings.begin(), std::move(*missing));
  for (Finding& finding : priced_findings(recorded_end)) findings.push_back(std::move(finding));
  if (auto narrow = small_grids_.conclude()) findings.push_back(std::move(*narrow));
  if (shortage && was_retried) findings.push_back(*shortage);
  if (auto pointer = dominant_kernel(evidence_.summary)) findings.push_back(std::move(*pointer));
  return findings;
}

}  // namespace kernscope::analysis
