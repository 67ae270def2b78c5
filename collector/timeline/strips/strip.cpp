#include "timeline/strips/strip.hpp"

#include <numeric>
#include <utility>

namespace kernscope::timeline {
namespace {

// Of the keys of pages. The first four are for the entries of each quarter.
constexpr std::int64_t groups_slot = 4, quarters_slot = 5, slots = 6;

}  // namespace

std::vector<std::size_t> Strip::raise_in_order(const std::vector<Glance>& glances) {
  std::vector<std::size_t> order(glances.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return glances[a].start < glances[b].start;
  });
  part_count_ = glances.size();
  nodes_.reserve(part_count_);
  for (const std::size_t part : order) nodes_.push_back(glances[part]);
  Pyramid::raise(nodes_);
  return order;
}

Page Strip::page(std::size_t number, std::int64_t slot, Clock::time_point deadline,
                 auto&& read) const {
  const std::uint64_t key = first_key_ + number * slots + slot;
  if (Page held = cache_->find(key)) return held;
  return Clock::now() < deadline ? cache_->keep(key, read()) : nullptr;
}

Page Strip::quarters_page(std::size_t number, Clock::time_point deadline) const {
  return page(number, quarters_slot, deadline, [&] {
    const std::size_t first = number * parts_per_page;
    std::vector<Glance> quarters(4 * std::min(parts_per_page, part_count_ - first));
    for (std::size_t part = 0; part < quarters.size() / 4; ++part) {
      const std::vector<Glance> groups = read_groups(first + part);
      for (std::size_t group = 0; group < groups.size(); ++group) {
        quarters[4 * part + group / quarter_groups].merge(groups[group]);
      }
    }
    return quarters;
  });
}

Page Strip::groups_page(std::size_t part, Clock::time_point deadline) const {
  return page(part, groups_slot, deadline, [&] {
    const std::vector<Glance> groups = read_groups(part);
    std::vector<Glance> trees, tree;
    trees.reserve(4 * quarter_nodes);
    for (auto first = groups.begin(); first != groups.end();) {
      const auto last = first + std::min(quarter_groups, groups.end() - first);
      tree.assign(std::exchange(first, last), last);
      Pyramid::raise(tree);
      trees.insert(trees.end(), tree.begin(), tree.end());
    }
    return trees;
  });
}

Page Strip::entries_page(std::size_t part, std::int64_t quarter, Clock::time_point deadline) const {
  return page(part, quarter, deadline, [&] { return read_entries(part, quarter); });
}

}  // namespace kernscope::timeline
