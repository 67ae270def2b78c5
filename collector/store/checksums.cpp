#include "store/checksums.hpp"

#include <algorithm>
#include <cstring>

#include "store/schema.hpp"

namespace kernscope::store {
namespace {

// The factors are odd, so nothing that was added is ever shifted out.
constexpr std::uint64_t field_factor = 0x9e37'79b9'7f4a'7c15, row_factor = 0xd134'2543'de82'ef95;

constexpr std::uint64_t mixed(std::uint64_t sum, auto... numbers) {
  ((sum = sum * field_factor + static_cast<std::uint64_t>(numbers)), ...);
  return sum;
}

std::uint64_t sum_of_fields(const auto& row) {
  std::uint64_t sum = 0;
  fields(row, [&](std::string_view, auto member) { sum = mixed(sum, member); });
  return sum;
}

}  // namespace

std::int64_t checksum_of(std::string_view bytes) {
  std::uint64_t sum = bytes.size();
  while (!bytes.empty()) {
    std::uint64_t word = 0;
    const std::size_t size = std::min(sizeof word, bytes.size());
    std::memcpy(&word, bytes.data(), size);
    bytes.remove_prefix(size);
    sum = mixed(sum, word);
  }
  return static_cast<std::int64_t>(sum);
}

void Checksums::follow(const model::Catalog& catalog) {
  for (const model::Label& label : std::span(catalog.labels).subspan(labels_.size())) {
    // SQLite does not keep the bits of a NaN.
    labels_.push_back({sum_of_fields(label), (label.flags & model::flag::real_payload) == 0});
  }
  for (const model::Track& track : std::span(catalog.tracks).subspan(tracks_.size())) {
    tracks_.push_back(sum_of_fields(track));
  }
}

std::int64_t Checksums::of(std::span<const model::Event> events) const {
  std::uint64_t sum = tracks_[events.front().track];
  for (const model::Event& event : events) {
    const LabelSum& label = labels_[event.label];
    sum = sum * row_factor + mixed(label.sum, event.start, event.end, event.correlation,
                                   label.covers_value ? event.value : 0, event.extra);
  }
  return static_cast<std::int64_t>(sum);
}

}  // namespace kernscope::store
