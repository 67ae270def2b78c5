#include "analysis/host/host_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "spool/module_names.hpp"

namespace kernscope::analysis {
namespace {

using Place = HostCode::Place;
using Spell = HostCode::Spell;

// The innermost frame of the user's, and the library's function that it called. Without one: the
// outermost operator, which the user's code must have called, or else the innermost name.
std::pair<FrameId, FrameId> blamed_in(const HostCode& code, FrameId stack) {
  FrameId innermost_name = 0, outermost_name = 0, outermost_operator = 0;
  for (FrameId id = stack; id != 0; id = code.frames[id].caller) {
    const HostCode::Frame& frame = code.frames[id];
    if (frame.is_users) return {id, outermost_name};
    if (frame.is_operator) outermost_operator = id;
    if (!frame.function.empty()) outermost_name = id;
    if (innermost_name == 0) innermost_name = outermost_name;
  }
  if (outermost_operator != 0) return {outermost_operator, 0};
  return {innermost_name != 0 ? innermost_name : stack, 0};
}

// Sums the items that have one key. Each sum is otherwise like the longest of its items.
template <typename Item>
std::vector<Item> summed(const std::vector<Item>& items, auto key_of) {
  struct Sum {
    Item longest;
    Ns time = 0;
  };
  std::map<decltype(key_of(Item{})), Sum> sums;
  for (const Item& item : items) {
    Sum& sum = sums[key_of(item)];
    if (item.time >= sum.longest.time) sum.longest = item;
    sum.time += item.time;
  }
  std::vector<Item> result;
  result.reserve(sums.size());
  for (const auto& [key, sum] : sums) result.emplace_back(sum.longest).time = sum.time;
  std::ranges::stable_sort(result, std::greater(), &Item::time);
  return result;
}

// Without template arguments and unnamed namespaces. Python's "f.<locals>.g" has neither.
std::string shortened(std::string_view function) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  std::string name;
  for (int depth = 0; !function.empty(); function.remove_prefix(1)) {
    if (function.starts_with(unnamed) && function != unnamed)
      function.remove_prefix(unnamed.size());
    const bool after_name = !name.empty() && name.back() != '.' && name.back() != ' ' &&
                            !name.ends_with("operator") && !name.ends_with("operator<");
    if (function.front() == '<' && (depth > 0 || after_name)) ++depth;
    if (depth == 0) name += function.front();
    if (function.front() == '>' && depth > 0) --depth;
  }
  return name;
}

Ns share_of(Ns time, Ns part, Ns whole) {
  if (part == whole) return time;
  return static_cast<Ns>(static_cast<double>(time) * static_cast<double>(part) /
                         static_cast<double>(whole));
}

auto function_key(const HostCode& code, FrameId id) {
  return std::tuple<std::string_view, std::string_view>(code.frames[id].file,
                                                        code.frames[id].function);
}

}  // namespace

std::string name_of(const HostCode::Frame& frame) {
  if (!frame.function.empty()) return shortened(frame.function);
  return frame.file.empty() ? "unknown code" : std::string(spool::file_name_of(frame.file));
}

std::string location_of(const HostCode::Frame& frame) {
  const std::string_view file = spool::file_name_of(frame.file);
  if (frame.line > 0) return fmt::format("{}:{}", file, frame.line);
  return frame.function.empty() ? "" : std::string(file);
}

std::string text_of(const HostCode::Frame& frame) {
  const std::string location = location_of(frame);
  return location.empty() ? name_of(frame) : fmt::format("{} ({})", name_of(frame), location);
}

std::string text_of(const HostCode& code, const Place& place) {
  const std::string_view phrase = model::phrase_for(place.activity);
  return fmt::format("{}{}{}", text_of(code.frames[place.frame]), phrase.empty() ? "" : ", ",
                     phrase);
}

Ns total_time(const HostCode& code, HostTime when) {
  Ns total = 0;
  for (const Place& place : code.places) total += place.when == when ? place.time : 0;
  return total;
}

std::vector<Place> by_function(const HostCode& code, const std::vector<Place>& places,
                               HostTime when) {
  std::vector<Place> seen;
  std::ranges::copy_if(places, std::back_inserter(seen),
                       [&](const Place& place) { return place.when == when && was_seen(place); });
  return summed(seen, [&](const Place& place) {
    return std::tuple(function_key(code, place.frame), place.activity);
  });
}

std::vector<Place> places_of(const HostCode& code, const std::vector<Spell>& spells) {
  std::vector<Place> places;
  places.reserve(spells.size());
  for (const Spell& spell : spells) {
    const auto [frame, callee] = blamed_in(code, spell.stack);
    // The importer's own functions say no more than the activity does.
    const bool hides_callee = spell.activity == model::Activity::import;
    places.push_back(
        {spell.when, spell.phase, spell.activity, frame, hides_callee ? 0 : callee, spell.time});
  }
  const auto line_key = [&](const Place& place) {
    return std::tuple(place.when, place.phase, place.activity, function_key(code, place.frame),
                      code.frames[place.frame].line);
  };
  const auto callee_key = [&](const Place& place) {
    return std::tuple(line_key(place), function_key(code, place.callee));
  };
  return summed(summed(places, callee_key), line_key);
}

std::vector<Spell> stacks_in(const HostCode& code, model::Window window, HostTime when,
                             std::optional<Ns> gap_start) {
  std::map<std::pair<FrameId, model::Activity>, Ns> times;
  auto spell = std::ranges::lower_bound(code.spells, window.start, {}, &Spell::end);
  for (; spell != code.spells.end() && spell->end - code.longest_spell <= window.end; ++spell) {
    const Ns inside = std::min(spell->end, window.end) - std::max(spell->start, window.start);
    if (spell->when != when || inside < 0 || (gap_start && gap_start != spell->gap_start)) continue;
    times[{spell->stack, spell->activity}] +=
        share_of(spell->time, inside, spell->end - spell->start);
  }
  // Samples may stand for more than the one gap that they fell in.
  Ns total = 0;
  for (const auto& [key, time] : times) total += time;
  if (const Ns length = window.end - window.start; gap_start && total > length) {
    for (auto& [key, time] : times) time = share_of(time, length, total);
  }
  std::vector<Spell> stacks;
  for (const auto& [key, time] : times) {
    if (time == 0) continue;
    stacks.push_back({window.start, window.end, time, key.first, model::unknown, key.second, when});
  }
  std::ranges::stable_sort(stacks, std::greater(), &Spell::time);
  return stacks;
}

}  // namespace kernscope::analysis
