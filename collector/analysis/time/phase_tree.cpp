#include "analysis/time/phase_tree.hpp"

#include "analysis/observer.hpp"
#include "support/scattered.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::uint32_t not_named = UINT32_MAX, named_by_number = UINT32_MAX - 1;
constexpr PhaseTree::Node max_series = 4096;

std::uint64_t child_key(PhaseTree::Node parent, std::uint32_t name) {
  return scattered(static_cast<std::uint64_t>(parent + 1) << 32 | name);
}

}  // namespace

PhaseTree::PhaseTree(const model::Catalog& catalog, const Survey& survey, const Summary& summary,
                     Spans& spans)
    : catalog_(catalog),
      survey_(survey),
      spans_(spans),
      name_of_label_(catalog.labels.size(), not_named),
      open_(survey.threads.size()),
      ended_(survey.threads.size()) {
  for (const RangeTimes& row : summary.ranges) {
    if (row.name.ends_with('*')) counted_names_.insert(row.name);
  }
}

std::uint32_t PhaseTree::name_of(const model::Event& range) {
  std::uint32_t& known = name_of_label_[range.label];
  if (known == not_named) {
    const model::Label& label = catalog_.label(range);
    const bool is_numbered = (label.flags & model::flag::numbered) != 0;
    std::string name = survey_.range_names.shared_name(label);
    const bool keeps_number =
        is_numbered && !survey_.range_names.counts(label) && !counted_names_.contains(name);
    known = keeps_number ? named_by_number : id_of(std::move(name));
    if (is_numbered && !keeps_number) iteration_names_.insert(known);
  }
  return known != named_by_number ? known : id_of(catalog_.full_name(range));
}

std::uint32_t PhaseTree::id_of(std::string name) {
  const auto next = static_cast<std::uint32_t>(names_.size());
  const auto [entry, added] = name_ids_.try_emplace(names_.emplace_back(std::move(name)), next);
  if (!added) names_.pop_back();
  return entry->second;
}

// One that merely overlaps the open range is no child of it, and stands at the top.
PhaseTree::Node PhaseTree::parent_for(const model::Event& range, ThreadId id) const {
  const HostThread& thread = survey_.threads[id];
  const bool borrows =
      open_[id].empty() && thread.owner != model::unknown && !thread.overlaps_fellows;
  const std::vector<Open>& open = open_[borrows ? thread.owner : id];
  return !open.empty() && range.end <= open.back().range.end ? open.back().node : model::unknown;
}

void PhaseTree::begin(const model::Event& range) {
  const ThreadId thread = survey_.thread_of_track[range.track];
  const Node parent = parent_for(range, thread);
  const std::uint32_t name = name_of(range);
  const auto [child, added] =
      children_.try_emplace(child_key(parent, name), static_cast<Node>(nodes_.size()));
  if (added)
    nodes_.push_back({parent, name, parent != model::unknown ? nodes_[parent].depth + 1 : 0});
  open_[thread].push_back({range, child->second, spans_.open(thread, range.start)});
}

PhaseTree::Node PhaseTree::end(const model::Event& range) {
  const ThreadId thread = survey_.thread_of_track[range.track];
  std::vector<Open>& open = open_[thread];
  const auto is_later = [&](const Open& other) { return other.range.start > range.start; };
  const auto first = is_later(open.back())
                         ? std::partition_point(open.rbegin(), open.rend(), is_later)
                         : open.rbegin();
  const auto ending = std::find_if(
      first, open.rend(), [&](const Open& other) { return other.span && other.range == range; });
  const SpanResult result = spans_.measure(*ending->span, range.end);
  Sum& sum = nodes_[ending->node];
  if (sum.times.calls == 0) sum.first_start = range.start;
  sum.times += result.times;
  if (catalog_.label(range).kind == model::Kind::range) {
    sum.batches.add(result.times.best_known());
    add_iteration(*ending, result);
    if (survey_.observer != nullptr)
      survey_.observer->phase_ends(range, ending->node, sum.depth, result.times);
  }
  const Node node = ending->node;
  forget(thread, *ending);
  return node;
}

// Thousands of ranges may overlap and end in any order, so those amid others go all at once.
void PhaseTree::forget(ThreadId thread, Open& ended) {
  std::vector<Open>& open = open_[thread];
  ended.span.reset();
  std::size_t& count = ++ended_[thread];
  for (; !open.empty() && !open.back().span; --count) open.pop_back();
  if (2 * count <= open.size()) return;
  count -= std::erase_if(open, [](const Open& other) { return !other.span; });
}

void PhaseTree::add_iteration(const Open& open, const SpanResult& result) {
  if (open.node >= max_series || catalog_.devices.empty()) return;
  if (open.node >= std::ssize(series_)) series_.resize(open.node + 1);
  std::shared_ptr<IterationSeries>& series = series_[open.node];
  if (!series) series = std::make_shared<IterationSeries>(survey_.iteration_file);
  const SpanTimes& times = result.times;
  series->add({open.range.start, times.synchronized,
               std::max<Ns>(0, times.synchronized - times.gpu), result.load, open.frontier});
}

std::shared_ptr<const IterationSeries> PhaseTree::series_of(Node node) const {
  const SpanTimes& times = nodes_[node].times;
  const bool is_loop = times.calls > 1 && times.gpu > 0 && times.is_known();
  return is_loop && node < std::ssize(series_) ? series_[node] : nullptr;
}

void PhaseTree::note(const model::Event& mark) {
  const std::optional<double> value = noted_value(catalog_, mark);
  if (!value) return;
  std::vector<Open>& open = open_[survey_.thread_of_track[mark.track]];
  std::string name = catalog_.full_name(mark);
  if (!open.empty() && name == "frontier") {
    open.back().frontier = open.back().frontier.value_or(0) + *value;
  }
  notes_.add(open.empty() ? model::unknown : open.back().node, std::move(name), *value);
}

void PhaseTree::add_gap(Node node, Cause cause, Ns time) {
  if (node != model::unknown) gaps_[node][cause] += time;
}

std::vector<PhaseTree::Node> PhaseTree::in_tree_order() const {
  // Sorted so that the children of a node are together, the longest last.
  std::vector<Node> by_parent(nodes_.size());
  std::iota(by_parent.begin(), by_parent.end(), 0);
  const auto key = [&](Node node) {
    return std::tuple(parent(node), nodes_[node].times.best_known(), -node);
  };
  std::sort(by_parent.begin(), by_parent.end(), [&](Node a, Node b) { return key(a) < key(b); });
  std::vector<std::size_t> first_child(nodes_.size() + 2);
  for (const Sum& node : nodes_) ++first_child[node.parent + 2];
  std::partial_sum(first_child.begin(), first_child.end(), first_child.begin());

  std::vector<Node> order, pending{model::unknown};
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    if (node != model::unknown) order.push_back(node);
    pending.insert(pending.end(), by_parent.data() + first_child[node + 1],
                   by_parent.data() + first_child[node + 2]);
  }
  return order;
}

std::vector<Gaps> PhaseTree::inclusive_gaps() const {
  std::vector<Gaps> gaps(nodes_.size());
  for (const auto& [node, own] : gaps_) gaps[node] = own;
  // A parent is older than its children.
  for (Node node = static_cast<Node>(nodes_.size()); node-- > 0;) {
    if (parent(node) != model::unknown) gaps[parent(node)] += gaps[node];
  }
  return gaps;
}

std::vector<Phase> PhaseTree::as_tree() const {
  const std::vector<Gaps> gaps = inclusive_gaps();
  std::vector<std::int32_t> position(nodes_.size());
  std::vector<Phase> phases;
  phases.reserve(nodes_.size());
  for (const Node node : in_tree_order()) {
    const Sum& sum = nodes_[node];
    position[node] = static_cast<std::int32_t>(phases.size());
    phases.push_back({name(node),
                      sum.parent != model::unknown ? position[sum.parent] : model::unknown,
                      sum.depth, sum.times, gaps[node], notes_.of(node), series_of(node),
                      sum.batches, sum.first_start});
  }
  return phases;
}

std::vector<bool> PhaseTree::outermost_of_name() const {
  std::vector<bool> outermost(nodes_.size());
  std::vector<int> open_of_name(names_.size());
  std::vector<Node> ancestors;
  for (const Node node : in_tree_order()) {
    for (; std::ssize(ancestors) > nodes_[node].depth; ancestors.pop_back()) {
      --open_of_name[nodes_[ancestors.back()].name];
    }
    outermost[node] = open_of_name[nodes_[node].name]++ == 0;
    ancestors.push_back(node);
  }
  return outermost;
}

std::vector<Phase> PhaseTree::by_name() const {
  const std::vector<Gaps> gaps = inclusive_gaps();
  const std::vector<bool> outermost = outermost_of_name();
  std::vector<Phase> rows;
  rows.reserve(names_.size());
  for (const std::string& name : names_) rows.push_back({name});
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (!outermost[node]) continue;
    rows[nodes_[node].name].times += nodes_[node].times;
    rows[nodes_[node].name].gaps += gaps[node];
  }
  std::stable_sort(rows.begin(), rows.end(), [](const Phase& a, const Phase& b) {
    return a.times.best_known() > b.times.best_known();
  });
  return rows;
}

}  // namespace kernscope::analysis
