#include "timeline/strips/strip.hpp"

#include <numeric>

namespace kernscope::timeline {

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

Page Strip::page(std::size_t part, std::int64_t number, Clock::time_point deadline) const {
  const std::uint64_t key = first_key_ + part * (groups_page + 1) + number;
  if (Page held = cache_->find(key)) return held;
  if (Clock::now() >= deadline) return nullptr;
  if (number != groups_page) return cache_->keep(key, read_entries(part, number));
  std::vector<Glance> groups = read_groups(part);
  Pyramid::raise(groups);
  return cache_->keep(key, groups);
}

}  // namespace kernscope::timeline
