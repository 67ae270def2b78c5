#include "analysis/loops/tree.hpp"

#include <deque>
#include <unordered_map>

#include "analysis/loops/tally.hpp"

namespace kernscope::analysis::looping {
namespace {

constexpr std::size_t max_outermost = 64, max_children = 32, max_nested = 256;
constexpr int max_depth = 4;
constexpr std::size_t max_remembered_runs = 4096;

/// The distinct symbols of a span, sorted.
std::vector<Symbol> symbols_of(const Sequence& sequence, Span span) {
  std::vector<Symbol> symbols;
  const Index end = std::min(span.end, span.begin + 4096);
  for (Index at = span.begin; at < end; ++at) symbols.push_back(sequence[at]);
  std::ranges::sort(symbols);
  symbols.erase(std::unique(symbols.begin(), symbols.end()), symbols.end());
  return symbols;
}

double likeness(const std::vector<Symbol>& a, const std::vector<Symbol>& b) {
  const auto shared = std::ranges::count_if(
      a, [&](Symbol symbol) { return std::ranges::binary_search(b, symbol); });
  return static_cast<double>(2 * shared) / static_cast<double>(a.size() + b.size());
}

/// Whether the run only fills buffers of various sizes, as set-up does.
bool loads_data(const Sequence& sequence, const Run& run) {
  bool sizes_vary = false;
  const Index length = run.typical.size();
  for (Index at = run.span.begin; at < run.span.end; ++at) {
    const model::Label& label = sequence.label(at);
    if (label.kind == model::Kind::kernel || label.direction == model::Direction::device_to_host ||
        label.direction == model::Direction::peer_to_peer) {
      return false;
    }
    sizes_vary |= at - length >= run.span.begin &&
                  sequence.details[at].size != sequence.details[at - length].size;
  }
  return sizes_vary;
}

struct Node {
  Tally tally;
  std::vector<Symbol> symbols;
  std::vector<Node*> children;

  struct Inner {
    Run run;  // Counted from the beginning of the iteration.
    Node* node;
  };
  // By an iteration's fingerprint, since most iterations need no search of their own.
  std::unordered_map<std::uint64_t, std::vector<Inner>> inner;
};

class Tree {
 public:
  Tree(const Sequence& sequence, Search& search, const IterationFile& file)
      : sequence_(sequence), search_(search), file_(file) {}

  void add_outermost(const Run& run) {
    roots_.push_back(&nodes_.emplace_back(Node{Tally(file_)}));
    measure(*roots_.back(), run, 1);
  }

  std::vector<Loop> loops() const {
    std::vector<Loop> loops;
    for (const Node* root : roots_) list(*root, model::unknown, loops);
    return loops;
  }

 private:
  void measure(Node& node, const Run& run, int depth) {
    const bool may_nest = depth < max_depth && !run.crowded;
    const std::vector<Node::Inner>* inner = nullptr;
    node.tally.begin_run(sequence_, run);
    for (Iterations iterations(sequence_, run); !iterations.done();) {
      const Span iteration = iterations.next();
      node.tally.add_iteration(sequence_, iteration);
      if (!may_nest || iteration.size() < min_loop_operations) continue;
      if (inner == nullptr || run.period == 0) inner = &inner_runs(node, iteration);
      for (auto [inner_run, child] : *inner) {
        inner_run.shift(iteration.begin);
        measure(*child, inner_run, depth + 1);
      }
    }
    node.tally.end_run(sequence_, run);
  }

  const std::vector<Node::Inner>& inner_runs(Node& node, Span iteration) {
    const std::uint64_t fingerprint = sequence_.fingerprint(iteration);
    if (const auto known = node.inner.find(fingerprint); known != node.inner.end()) {
      return known->second;
    }
    if (remembered_ > max_remembered_runs) forget(node);
    std::vector<Node::Inner>& inner = node.inner[fingerprint];
    for (Run run : search_.runs_in(sequence_, iteration)) {
      Node* child = child_for(node, symbols_of(sequence_, run.typical));
      run.shift(-iteration.begin);
      if (child != nullptr) inner.push_back({run, child});
    }
    remembered_ += 1 + inner.size();
    return inner;
  }

  void forget(Node& node) {
    for (const auto& [fingerprint, inner] : node.inner) remembered_ -= 1 + inner.size();
    node.inner = {};
  }

  /// Null if there are too many.
  Node* child_for(Node& parent, std::vector<Symbol> symbols) {
    const auto like = [&](const Node* child) { return likeness(symbols, child->symbols); };
    const auto best = std::ranges::max_element(parent.children, {}, like);
    if (best != parent.children.end() && like(*best) > 0.65) return *best;
    if (parent.children.size() == max_children || nodes_.size() - roots_.size() == max_nested) {
      return nullptr;
    }
    nodes_.push_back({Tally(file_), std::move(symbols)});
    return parent.children.emplace_back(&nodes_.back());
  }

  void list(const Node& node, std::int32_t parent, std::vector<Loop>& loops) const {
    const auto index = static_cast<std::int32_t>(loops.size());
    loops.emplace_back(node.tally.loop(sequence_)).parent = parent;
    for (const Node* child : node.children) list(*child, index, loops);
  }

  const Sequence& sequence_;
  Search& search_;
  const IterationFile& file_;
  std::deque<Node> nodes_;
  std::vector<Node*> roots_;
  std::size_t remembered_ = 0;
};

/// Work on another stream may outlast the start of the next loop. That time goes to the next.
void part_outermost(std::vector<Loop>& loops) {
  std::vector<const Loop*> outermost;
  for (const Loop& loop : loops) {
    if (loop.parent == model::unknown) outermost.push_back(&loop);
  }
  std::size_t next = 0;
  for (Loop& loop : loops) {
    next += loop.parent == model::unknown;
    if (next == outermost.size()) break;
    const Ns over = std::max<Ns>(0, loop.end - outermost[next]->start);
    loop.end -= over;
    loop.total = std::max<Ns>(0, loop.total - over);
  }
}

}  // namespace

std::vector<Loop> loops_of(const Sequence& sequence, Search& search, const IterationFile& file) {
  std::vector<Run> runs = search.runs_in(sequence, {0, sequence.steps.size()});
  std::erase_if(runs, [&](const Run& run) { return loads_data(sequence, run); });
  if (runs.size() > max_outermost) {
    std::ranges::stable_sort(runs, std::greater(), [&](const Run& run) {
      return sequence.details[run.span.end - 1].end - sequence.details[run.span.begin].start;
    });
    runs.resize(max_outermost);
    std::ranges::sort(runs, {}, [](const Run& run) { return run.span.begin; });
  }
  Tree tree(sequence, search, file);
  for (const Run& run : runs) tree.add_outermost(run);
  std::vector<Loop> loops = tree.loops();
  part_outermost(loops);
  return loops;
}

}  // namespace kernscope::analysis::looping
