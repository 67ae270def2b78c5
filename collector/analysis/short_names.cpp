#include "analysis/short_names.hpp"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <numeric>

#include "analysis/cxx_name.hpp"
#include "analysis/kernel_essence.hpp"

namespace kernscope::analysis {
namespace {

// Past this many, a number is easier to read than one more template argument.
constexpr int max_details = 3;

using Words = std::vector<std::string_view>;
using Group = std::vector<std::size_t>;  // Indexes of names.

// Each set of two or more of these names that have the same text.
std::vector<Group> namesakes(const Group& members, const std::vector<std::string>& texts) {
  struct Seen {
    std::size_t first, group;
  };
  constexpr std::size_t alone = -1;
  tsl::robin_map<std::string_view, Seen> seen(2 * members.size());
  std::vector<Group> groups;
  for (const std::size_t member : members) {
    const auto [entry, added] = seen.try_emplace(texts[member], Seen{member, alone});
    if (added) continue;
    if (entry->second.group == alone) {
      entry.value().group = groups.size();
      groups.push_back({entry->second.first});
    }
    groups[entry->second.group].push_back(member);
  }
  return groups;
}

// For each name, the first type or function that not all of them mention; empty if it has none.
Words unshared_types(const std::vector<Words>& names) {
  // The count goes up only while every name so far has had the word.
  tsl::robin_map<std::string_view, std::size_t> shared_by;
  for (const std::string_view word : names.front()) shared_by[word] = 0;
  for (std::size_t name = 0; name < names.size(); ++name) {
    for (const std::string_view word : names[name]) {
      const auto entry = shared_by.find(word);
      if (entry != shared_by.end() && entry->second == name) ++entry.value();
    }
  }
  Words details;
  for (const Words& words : names) {
    const auto unshared = std::find_if(words.begin(), words.end(), [&](std::string_view word) {
      if (is_value_or_keyword(word) || word.ends_with(':')) return false;
      const auto entry = shared_by.find(word);
      return entry == shared_by.end() || entry->second < names.size();
    });
    details.push_back(unshared == words.end() ? "" : *unshared);
  }
  return details;
}

// For each name, its word at the first place where they differ.
Words first_differences(const std::vector<Words>& names) {
  const Words& first = names.front();
  std::size_t place = first.size();
  for (const Words& words : names) {
    const auto ends = std::mismatch(first.begin(), first.end(), words.begin(), words.end());
    place = std::min<std::size_t>(place, ends.first - first.begin());
  }
  Words details;
  for (const Words& words : names) details.push_back(place < words.size() ? words[place] : "");
  return details;
}

bool all_equal(const Words& words) {
  return std::adjacent_find(words.begin(), words.end(), std::not_equal_to()) == words.end();
}

class Shortener {
 public:
  explicit Shortener(std::span<const std::string_view> names) : names_(names) {
    texts_.reserve(names.size());
    for (const std::string_view name : names) texts_.push_back(essence_of(name).text());
  }

  std::vector<std::string> run() {
    Group all(names_.size());
    std::iota(all.begin(), all.end(), 0);
    const std::vector<Group> groups = namesakes(all, texts_);
    if (groups.empty()) return std::move(texts_);
    essences_.resize(names_.size());
    for (const Group& group : groups) {
      for (const std::size_t member : group) essences_[member] = essence_of(names_[member]);
      tell_apart(group, max_details);
    }
    number(namesakes(all, texts_));
    return std::move(texts_);
  }

 private:
  void tell_apart(const Group& group, int details_left) {
    if (details_left == 0) return;
    if (!add_scopes(group)) add_details(group);
    for (const Group& rest : namesakes(group, texts_)) tell_apart(rest, details_left - 1);
  }

  bool add_scopes(const Group& group) {
    Words scopes;
    for (const std::size_t member : group) {
      const std::vector<Term> terms = terms_of(names_[member]);
      scopes.push_back(terms.empty() ? "" : terms.front().scope);
    }
    if (all_equal(scopes)) return false;
    for (std::size_t place = 0; place < group.size(); ++place) {
      if (scopes[place].empty()) continue;
      Essence& essence = essences_[group[place]];
      essence.function.insert(0, "::").insert(0, scopes[place]);
      texts_[group[place]] = essence.text();
    }
    return true;
  }

  void add_details(const Group& group) {
    std::vector<Words> words;
    for (const std::size_t member : group) words.push_back(words_of(names_[member]));
    Words details = unshared_types(words);
    if (all_equal(details)) details = first_differences(words);
    if (all_equal(details)) details.assign(group.size(), "");
    for (std::size_t place = 0; place < group.size(); ++place) {
      const std::size_t member = group[place];
      Essence& essence = essences_[member];
      if (!details[place].empty()) essence.arguments.push_back(details[place]);
      // Only their parameters tell overloads apart.
      texts_[member] = essence.is_template ? essence.text() : std::string(names_[member]);
    }
  }

  // In the order of the full names, so that two runs of one program agree.
  void number(std::vector<Group> groups) {
    if (groups.empty()) return;
    tsl::robin_set<std::string> taken(texts_.begin(), texts_.end());
    for (Group& group : groups) {
      std::sort(group.begin(), group.end(), [&](auto a, auto b) { return names_[a] < names_[b]; });
      std::size_t count = 0;
      for (const std::size_t member : group) {
        const std::string stem = texts_[member] + " #";
        do {
          texts_[member] = stem + std::to_string(++count);
        } while (!taken.insert(texts_[member]).second);
      }
    }
  }

  std::span<const std::string_view> names_;
  std::vector<std::string> texts_;
  std::vector<Essence> essences_;  // Filled in for namesakes alone.
};

}  // namespace

std::vector<std::string> short_names(std::span<const std::string_view> names) {
  return Shortener(names).run();
}

}  // namespace kernscope::analysis
