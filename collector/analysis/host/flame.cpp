#include "analysis/host/flame.hpp"

#include <algorithm>
#include <map>

namespace kernscope::analysis {
namespace {

struct Branch {
  FlameNode node;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> children;
  std::map<std::int32_t, Ns> line_times;
  Ns longest_line = 0;

  void add(const HostCode::Spell& stack, FrameId frame, std::int32_t line) {
    node.time += stack.time;
    node.activities[static_cast<std::size_t>(stack.activity)] += stack.time;
    if (const Ns time = line_times[line] += stack.time; time > longest_line) {
      longest_line = time;
      node.frame = frame;
    }
  }
};

std::vector<Branch> tree_of(const HostCode& code, const std::vector<HostCode::Spell>& stacks) {
  std::vector<Branch> tree(1);
  std::vector<FrameId> path;
  for (const HostCode::Spell& stack : stacks) {
    for (FrameId id = stack.stack; id != 0; id = code.frames[id].caller) path.push_back(id);
    tree[0].add(stack, 0, 0);
    for (std::size_t at = 0; !path.empty(); path.pop_back()) {
      const HostCode::Frame& frame = code.frames[path.back()];
      at = tree[at].children.try_emplace({frame.file, frame.function}, tree.size()).first->second;
      if (at == tree.size()) tree.emplace_back();
      tree[at].add(stack, path.back(), frame.line);
    }
  }
  return tree;
}

}  // namespace

model::Activity FlameNode::main_activity() const {
  return static_cast<model::Activity>(std::ranges::max_element(activities) - activities.begin());
}

std::vector<FlameNode> flame_of(const HostCode& code, const std::vector<HostCode::Spell>& stacks) {
  if (stacks.empty()) return {};
  std::vector<Branch> tree = tree_of(code, stacks);
  std::vector<FlameNode> nodes;
  for (std::vector<std::size_t> pending{0}; !pending.empty();) {
    const Branch& branch = tree[pending.back()];
    pending.pop_back();
    std::vector<std::size_t> children;
    children.reserve(branch.children.size());
    for (const auto& [function, child] : branch.children) children.push_back(child);
    std::ranges::stable_sort(children, std::greater(),
                             [&](std::size_t child) { return tree[child].node.time; });
    Ns offset = branch.node.offset;
    for (const std::size_t child : children) {
      FlameNode& node = tree[child].node;
      node.parent = static_cast<std::int32_t>(nodes.size());
      node.depth = branch.node.depth + 1;
      node.offset = offset;
      offset += node.time;
    }
    nodes.push_back(branch.node);
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return nodes;
}

}  // namespace kernscope::analysis
