#include "analysis/memory/holders.hpp"

namespace kernscope::analysis {

HolderId Holders::id_of(Source source) {
  // A line says more than a phase does.
  if (source.site != 0) source.phase = source.framework_op = nullptr;
  if (source.framework_op != nullptr) source.phase = nullptr;
  const auto [entry, added] = ids_.try_emplace(source, static_cast<HolderId>(sums_.size()));
  if (added) sums_.push_back({source});
  return entry->second;
}

void Holders::add(HolderId holder, std::int64_t bytes, std::int64_t allocations) {
  Sum& sum = sums_[holder];
  if (sum.peaks != peaks_) {
    sum.peaks = peaks_;
    sum.then = sum.now;
  }
  sum.now.bytes += bytes;
  if (holder != 0) sum.now.allocations += allocations;
}

Origin Holders::origin_of(const Source& source) const {
  return {catalog_.strings[source.call], names_.site(source.site),
          source.phase != nullptr ? *source.phase : "",
          source.framework_op != nullptr ? *source.framework_op : ""};
}

// Sites that differ only in their callers or functions read alike, and are one holder.
std::vector<Holder> Holders::listed(bool at_peak) const {
  std::vector<Holder> holders;
  std::map<std::string, std::size_t> places;
  for (const Sum& sum : sums_) {
    const Amount& amount = at_peak && sum.peaks == peaks_ ? sum.then : sum.now;
    if (amount.bytes <= 0) continue;
    Origin origin = origin_of(sum.source);
    const auto [place, added] = places.try_emplace(origin_text(origin), holders.size());
    if (added) holders.push_back({std::move(origin)});
    holders[place->second].allocations += amount.allocations;
    holders[place->second].bytes += amount.bytes;
  }
  std::ranges::stable_sort(holders, std::greater(), &Holder::bytes);
  return holders;
}

}  // namespace kernscope::analysis
