#include "analysis/time/notes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kernscope::analysis {

bool is_note(const model::Catalog& catalog, const model::Label& label) {
  return label.kind == model::Kind::mark &&
         (label.flags & (model::flag::integer_payload | model::flag::real_payload)) != 0 &&
         catalog.strings[label.domain] == "kernscope.note";
}

std::optional<double> noted_value(const model::Catalog& catalog, const model::Event& note) {
  const bool is_real = (catalog.label(note).flags & model::flag::real_payload) != 0;
  const double value =
      is_real ? std::bit_cast<double>(note.value) : static_cast<double>(note.value);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> per_second(const Note& note, const Phase& phase) {
  if (note.name != "bytes" && note.name != "edges") return std::nullopt;
  if (!phase.times.is_known() || phase.times.synchronized <= 0) return std::nullopt;
  return note.sum / static_cast<double>(phase.times.synchronized) * 1e9;
}

void Notes::add(std::int32_t node, std::string name, double value) {
  std::vector<Note>& notes = by_node_[node];
  const auto [place, added] = places_.try_emplace({node, std::move(name)}, notes.size());
  if (added) notes.push_back({.name = place->first.second, .min = value, .max = value});
  Note& note = notes[place->second];
  ++note.count;
  note.sum += value;
  note.min = std::min(note.min, value);
  note.max = std::max(note.max, value);
  note.last = value;
}

std::vector<Note> Notes::of(std::int32_t node) const {
  const auto found = by_node_.find(node);
  return found != by_node_.end() ? found->second : std::vector<Note>();
}

}  // namespace kernscope::analysis
