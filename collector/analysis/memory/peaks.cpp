#include "analysis/memory/peaks.hpp"

#include "analysis/observer.hpp"
#include "model/memory_events.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_failures = 16;
constexpr Ns still = INT64_MAX;

// The survey numbers only the threads of the program's own lanes.
std::vector<ThreadId> threads_of_tracks(const model::Catalog& catalog, const Survey& survey) {
  std::map<std::pair<model::ProcessId, std::int64_t>, ThreadId> ids;
  for (ThreadId id = 0; id < std::ssize(survey.threads); ++id) {
    ids[{survey.threads[id].process, survey.threads[id].id}] = id;
  }
  std::vector<ThreadId> threads;
  for (const model::Track& track : catalog.tracks) {
    const auto found = ids.find({track.process, track.thread});
    threads.push_back(found != ids.end() ? found->second : model::unknown);
  }
  return threads;
}

// The innermost is aten::empty for nearly every tensor.
const std::string* outermost_operator(const PhaseTree& operators, PhaseTree::Node node) {
  const std::string* name = nullptr;
  for (; node != model::unknown && !operators.is_iteration(node); node = operators.parent(node)) {
    name = &operators.name(node);
  }
  return name;
}

}  // namespace

MemoryPeaks::MemoryPeaks(const model::Recording& recording, const Survey& survey,
                         const Summary& summary, const Names& names, const PhaseTree& phases,
                         const PhaseTree& operators)
    : catalog_(recording.catalog()),
      summary_(summary),
      names_(names),
      phases_(phases),
      operators_(operators),
      thread_of_track_(threads_of_tracks(catalog_, survey)),
      ledger_(recording, *this),
      observer_(survey.observer) {
  const Totals& totals = summary.totals;
  const bool is_cut = !catalog_.windows.empty() || totals.calls == 0;
  result_.first_slice = is_cut ? 0 : totals.before_first_call;
  result_.slice_length = (totals.wall - result_.first_slice) / static_cast<Ns>(memory_slices) + 1;
}

MemoryPeaks::Course& MemoryPeaks::course_of(AccountId account) {
  while (courses_.size() <= account) {
    const Account& added = ledger_.accounts()[courses_.size()];
    PoolUse use{.pool = added.pool};
    if (added.device != model::unknown) {
      use.device = catalog_.devices[added.device].number;
      use.capacity = catalog_.devices[added.device].memory_bytes;
    }
    courses_.push_back({.holders = {catalog_, names_},
                        .use = use,
                        .record_levels = {{0, still}},
                        .users = std::vector<bool>(catalog_.processes.size())});
  }
  return courses_[account];
}

Holders::Source MemoryPeaks::source_of(const model::Event& cause) const {
  const model::Label& label = catalog_.label(cause);
  Holders::Source source{label.name, label.site};
  const ThreadId thread = thread_of_track_[cause.track];
  if (thread == model::unknown) return source;
  const PhaseTree::Node phase = phases_.current(thread);
  if (phase != model::unknown) source.phase = &phases_.name(phase);
  source.framework_op = outermost_operator(operators_, operators_.current(thread));
  return source;
}

HolderId MemoryPeaks::holder_for(const model::Event& cause, AccountId account) {
  return course_of(account).holders.id_of(source_of(cause));
}

void MemoryPeaks::fill_slices(Course& course, std::int64_t level, Ns time) const {
  const Ns slice = (time - catalog_.run.start - result_.first_slice) / result_.slice_length;
  const auto last = static_cast<std::size_t>(std::clamp<Ns>(slice, 0, memory_slices - 1));
  auto& slices = course.use.slices;
  while (course.slice < last) slices[++course.slice] = course.record_levels.back().level;
  slices[course.slice] = std::max(slices[course.slice], level);
}

void MemoryPeaks::changed(const MemoryChange& change) {
  const Account& account = ledger_.accounts()[change.account];
  Course& course = course_of(change.account);
  ++changes_;
  course.users[catalog_.track(change.cause).process] = true;
  course.holders.add(change.holder, change.bytes, change.allocations);
  course.use.allocations += change.allocations > 0 ? 1 : 0;
  // Another tool's trace may begin with totals, which were then held from its start.
  const bool was_there =
      course.use.peak == 0 && change.allocations == 0 && catalog_.run.source != "kernscope";
  if (was_there) {
    course.use.slices[0] = course.record_levels.back().level = course.use.peak = account.level;
    course.holders.mark_peak();
  } else if (account.level > course.use.peak) {
    course.use.peak = account.level;
    course.use.peak_time = change.time - catalog_.run.start;
    course.peak_source = source_of(change.cause);
    if (change.holder != 0) course.peak_source.call = course.holders.call_of(change.holder);
    course.holders.mark_peak();
  }
  fill_slices(course, account.level, change.time);
  std::vector<Plateau>& levels = course.record_levels;
  levels.back().until = change.time;
  while (!levels.empty() && levels.back().level <= account.level) levels.pop_back();
  levels.push_back({account.level, still});
  if (observer_ != nullptr) tell_observer(account, change.time);
}

// What PyTorch has reserved stands in where the device's own allocations are unknown.
void MemoryPeaks::tell_observer(const Account& account, Ns time) const {
  const auto tells_more = [&](const Account& other) {
    return other.pool == Pool::device && other.device == account.device && other.level > 0;
  };
  if (account.pool == Pool::device ||
      (account.pool == Pool::reserved && std::ranges::none_of(ledger_.accounts(), tells_more))) {
    observer_->memory_held(account.device, time, account.level);
  }
  if (account.pool == Pool::tensors) observer_->tensors_held(account.device, time, account.level);
}

void MemoryPeaks::end_phase(const model::Event& range, PhaseTree::Node node) {
  for (const Course& course : courses_) {
    if (!course.users[catalog_.track(range).process]) continue;
    const auto highest = std::ranges::partition_point(
        course.record_levels, [&](const Plateau& past) { return past.until <= range.start; });
    if (node >= std::ssize(by_phase_)) by_phase_.resize(node + 1);
    std::optional<std::int64_t>& peak = by_phase_[node][course.use.pool];
    peak = std::max(peak.value_or(0), highest->level);
  }
}

// Without sizes, a second refusal tells PyTorch's giving up from its retry.
void MemoryPeaks::granted(const model::Event& cause, AccountId account, std::int64_t bytes) {
  const auto open = open_failures_.find(catalog_.track(cause).process);
  if (open == open_failures_.end()) return;
  MemoryFailure& failure = result_.failures[open->second.index];
  failure.was_retried = open->second.account == account && bytes >= failure.bytes &&
                        (bytes > 0 || !open->second.is_repeated);
  open_failures_.erase(open);
}

// Attempts in a row for one request are one failure, and the last account of it is the best.
void MemoryPeaks::refused(const model::Event& cause, AccountId account, std::int64_t bytes) {
  std::vector<MemoryFailure>& failures = result_.failures;
  const model::ProcessId process = catalog_.track(cause).process;
  const bool of_tensor = ledger_.accounts()[account].pool == Pool::tensors;
  const auto open = open_failures_.find(process);
  const bool is_open = open != open_failures_.end();
  const bool is_same =
      is_open && open->second.account == account && failures[open->second.index].bytes == bytes;
  // A program that waits for memory may ask millions of times.
  if (is_same && open->second.changes == changes_) {
    open->second.is_repeated = true;
    return;
  }
  const bool repeats = is_same || (is_open && of_tensor);
  if (!repeats) {
    ++result_.failure_count;
    failures.resize(std::min(failures.size() + 1, max_failures));
  }
  const std::size_t index = repeats ? open->second.index : failures.size() - 1;
  std::erase_if(open_failures_, [&](const auto& other) { return other.second.index == index; });
  if (!of_tensor) open_failures_[process] = {index, account, repeats, changes_};
  failures[index] = failure_of(cause, account, bytes);
}

MemoryFailure MemoryPeaks::failure_of(const model::Event& cause, AccountId account,
                                      std::int64_t bytes) {
  const Course& own = course_of(account);
  MemoryFailure failure{.time = cause.end - catalog_.run.start,
                        .pool = own.use.pool,
                        .device = own.use.device,
                        .capacity = own.use.capacity,
                        .bytes = bytes < 0 ? INT64_MAX : bytes,
                        .origin = own.holders.origin_of(source_of(cause))};
  if (failure.pool == Pool::tensors) failure.origin.call = model::memory_event::tensor;
  const Course* telling = &own;
  for (const Course& course : courses_) {
    const PoolUse& use = course.use;
    if (use.peak == 0 || (use.pool <= Pool::tensors && use.device != failure.device)) continue;
    failure.held[use.pool] = course.record_levels.back().level;
    if (use.pool == Pool::tensors && failure.pool == Pool::device) telling = &course;
  }
  // Nothing had been allocated, unless the source gives no sizes.
  if (!failure.held_in_pool() && bytes != 0) failure.held[failure.pool] = 0;
  failure.holders_pool = telling->use.pool;
  failure.holders = telling->holders.now();
  return failure;
}

std::shared_ptr<const MemoryUse> MemoryPeaks::finish() {
  ledger_.finish();
  for (AccountId account = 0; account < courses_.size(); ++account) {
    Course& course = courses_[account];
    if (course.use.peak == 0) continue;
    fill_slices(course, 0, catalog_.run.end);
    course.use.is_exact = summary_.complete && !ledger_.lacks_some(account);
    course.use.peak_origin = course.holders.origin_of(course.peak_source);
    if (course.use.pool != Pool::reserved) course.use.holders = course.holders.at_peak();
    result_.pools.push_back(std::move(course.use));
  }
  if (result_.pools.empty() && result_.failures.empty()) return nullptr;
  std::ranges::sort(result_.pools, {}, [](const PoolUse& use) {
    return std::tuple(use.pool > Pool::tensors, use.device, use.pool);
  });
  by_phase_.resize(phases_.size());
  for (const PhaseTree::Node node : phases_.in_tree_order())
    result_.phases.push_back(by_phase_[node]);
  result_.unknown_frees = ledger_.unknown_frees();
  return std::make_shared<MemoryUse>(std::move(result_));
}

}  // namespace kernscope::analysis
