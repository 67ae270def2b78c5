#include "timeline/strips/page_cache.hpp"

namespace kernscope::timeline {
namespace {

constexpr std::size_t generation_bytes = 64 << 20;
constexpr std::size_t bookkeeping_bytes = 128;  // For each page.

}  // namespace

Page PageCache::find(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  if (const auto young = young_.find(key); young != young_.end()) return young->second.page;
  const auto old = old_.find(key);
  return old != old_.end() ? add_to_young(key, Held(old->second)) : nullptr;
}

Page PageCache::keep(std::uint64_t key, const std::vector<model::Glance>& glances) {
  const auto page = std::make_shared<model::Glance[]>(glances.size());
  std::ranges::copy(glances, page.get());
  const std::lock_guard lock(mutex_);
  return add_to_young(key, {page, glances.size() * sizeof(model::Glance) + bookkeeping_bytes});
}

Page PageCache::add_to_young(std::uint64_t key, const Held& held) {
  if (young_bytes_ > generation_bytes) {
    old_.swap(young_);
    young_.clear();
    young_bytes_ = 0;
  }
  young_bytes_ += held.bytes;
  young_.try_emplace(key, held);
  return held.page;
}

}  // namespace kernscope::timeline
