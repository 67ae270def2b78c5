#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <set>

#include "analysis/replay/spans.hpp"
#include "analysis/time/notes.hpp"

namespace kernscope::analysis {

/// Sums ranges, or a framework's operators, by their nested path.
class PhaseTree {
 public:
  using Node = std::int32_t;

  PhaseTree(const model::Catalog& catalog, const Survey& survey, const Summary& summary,
            Spans& spans);

  void begin(const model::Event& range);
  Node end(const model::Event& range);

  /// It goes to the innermost range that is open on its own thread, or else to the run.
  void note(const model::Event& mark);
  std::vector<Note> notes_of_run() const { return notes_.of(model::unknown); }

  /// The innermost that is open on the thread or, failing that, on its owner; else unknown.
  Node current(ThreadId thread) const {
    if (nodes_.empty()) return model::unknown;
    while (thread != model::unknown && open_[thread].empty())
      thread = survey_.threads[thread].owner;
    return thread != model::unknown ? open_[thread].back().node : model::unknown;
  }

  void add_gap(Node node, Cause cause, Ns time);

  std::size_t size() const { return nodes_.size(); }
  Node parent(Node node) const { return nodes_[node].parent; }
  const std::string& name(Node node) const { return names_[nodes_[node].name]; }

  /// Whether its ranges are numbered, as `step#11` is.
  bool is_iteration(Node node) const { return iteration_names_.contains(nodes_[node].name); }

  /// Each followed by its children, the longest first.
  std::vector<Phase> as_tree() const;
  std::vector<Node> in_tree_order() const;

  /// Summed by name, the longest first. One that is nested in its namesake is not counted again.
  std::vector<Phase> by_name() const;

  /// Whether no ancestor of each node has its name.
  std::vector<bool> outermost_of_name() const;

 private:
  struct Sum {
    Node parent;
    std::uint32_t name;
    std::int32_t depth;
    SpanTimes times;
    Batches batches;
    Ns first_start = 0;
  };
  struct Open {
    model::Event range;
    Node node;
    Spans::Handle span;  // Null once it has ended.
    std::optional<double> frontier;
  };

  std::uint32_t name_of(const model::Event& range);
  std::uint32_t id_of(std::string name);
  void forget(ThreadId thread, Open& ended);
  Node parent_for(const model::Event& range, ThreadId thread) const;
  void add_iteration(const Open& open, const SpanResult& result);
  std::shared_ptr<const IterationSeries> series_of(Node node) const;
  std::vector<Gaps> inclusive_gaps() const;

  const model::Catalog& catalog_;
  const Survey& survey_;
  Spans& spans_;
  std::set<std::string_view> counted_names_;  // Those that take too many numbers to keep.
  std::deque<std::string> names_;
  tsl::robin_map<std::string_view, std::uint32_t, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, std::uint32_t>>, true>
      name_ids_;
  std::set<std::uint32_t> iteration_names_;
  std::vector<std::uint32_t> name_of_label_;
  tsl::robin_map<std::uint64_t, Node> children_;
  std::vector<Sum> nodes_;
  tsl::robin_map<Node, Gaps> gaps_;
  Notes notes_;
  std::vector<std::shared_ptr<IterationSeries>> series_;  // Of the oldest nodes.
  std::vector<std::vector<Open>> open_;                   // By thread, outermost first.
  std::vector<std::size_t> ended_;  // How many of those have, but never the last.
};

}  // namespace kernscope::analysis
