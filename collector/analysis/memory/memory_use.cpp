#include "analysis/memory/memory_use.hpp"

#include <algorithm>

namespace kernscope::analysis {

PoolBytes MemoryUse::peaks() const {
  PoolBytes peaks;
  for (const PoolUse& use : pools)
    peaks[use.pool] = std::max(peaks[use.pool].value_or(0), use.peak);
  return peaks;
}

const PoolUse* MemoryUse::fullest() const {
  const PoolUse* best = nullptr;
  for (const PoolUse& use : pools) {
    if (use.pool > Pool::tensors) continue;
    if (best == nullptr || use.pool < best->pool ||
        (use.pool == best->pool && use.peak > best->peak))
      best = &use;
  }
  return best;
}

const MemoryFailure* MemoryUse::main_failure() const {
  const MemoryFailure* main = nullptr;
  for (const MemoryFailure& failure : failures) {
    if (main == nullptr || main->was_retried || !failure.was_retried) main = &failure;
  }
  return main;
}

const PoolUse* MemoryUse::find(Pool pool, std::int32_t device) const {
  const auto found = std::ranges::find_if(
      pools, [&](const PoolUse& use) { return use.pool == pool && use.device == device; });
  return found != pools.end() ? &*found : nullptr;
}

std::string pool_text(Pool pool, std::int32_t device) {
  if (pool > Pool::tensors) return std::string(name_of(pool));
  std::string text = device != model::unknown ? "GPU " + std::to_string(device) : "GPU";
  return pool == Pool::device ? text : text.append(" ").append(name_of(pool));
}

std::string origin_text(const Origin& origin) {
  if (origin.call.empty()) return "not recorded";
  if (origin.place().empty()) return origin.call;
  return origin.call + (origin.site.empty() ? " in " : " at ") + origin.place();
}

}  // namespace kernscope::analysis
