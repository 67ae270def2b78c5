#include "timeline/strips/page_cache.hpp"

namespace kernscope::timeline {
namespace {

constexpr std::size_t generation_bytes = 64 << 20;
constexpr std::size_t bookkeeping_bytes = 128;  // For each page.

}  // namespace

Page PageCache::find(std::uint64_t key) {
  const std::lock_guard lock(mutex_);
  if (const auto young = young_.find(key); young != young_.end()) return young->second;
  const auto old = old_.extract(key);
  if (old.empty()) return nullptr;
  add_to_young(key, old.mapped());
  return old.mapped();
}

Page PageCache::keep(std::uint64_t key, std::vector<model::Glance> glances) {
  Page page = std::make_shared<const std::vector<model::Glance>>(std::move(glances));
  const std::lock_guard lock(mutex_);
  add_to_young(key, page);
  return page;
}

void PageCache::add_to_young(std::uint64_t key, const Page& page) {
  if (young_bytes_ > generation_bytes) {
    old_.swap(young_);
    young_.clear();
    young_bytes_ = 0;
  }
  young_bytes_ += page->capacity() * sizeof(model::Glance) + bookkeeping_bytes;
  young_.try_emplace(key, page);
}

}  // namespace kernscope::timeline
