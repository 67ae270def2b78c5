#include "analysis/time/read_places.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "support/text.hpp"

namespace kernscope::analysis {
namespace {

ReadRole role_by_name(std::string_view function) {
  const std::size_t split = function.find_last_of(":.") + 1;
  const std::string_view last = function.substr(split);
  if (last.starts_with('~')) return ReadRole::stops;
  if (split > 2 && function.substr(0, split - 2).ends_with(last))
    return ReadRole::starts;  // A constructor.
  std::string word = lower_case(last);
  std::erase(word, '_');
  for (const std::string_view filler : {"timer", "timing", "clock", "time"}) {
    if (const std::size_t found = word.find(filler); found != word.npos)
      word.erase(found, filler.size());
  }
  static const std::set<std::string> starting{"enter",   "aenter", "init",  "start",
                                              "restart", "reset",  "begin", "tic"};
  static const std::set<std::string> stopping{"exit", "aexit", "del", "stop", "end", "toc"};
  if (starting.contains(word)) return ReadRole::starts;
  return stopping.contains(word) || word.starts_with("elapsed") ? ReadRole::stops
                                                                : ReadRole::either;
}

struct Read {
  model::LabelId label;
  model::StringId clock;
  model::SiteId site;
  ReadRole role = ReadRole::either;
};

using Group = std::tuple<model::StringId, model::StringId, model::StringId, bool>;
using Spot = std::tuple<model::StringId, std::int32_t, model::StringId, std::int64_t, ReadRole>;

class Placer {
 public:
  explicit Placer(const model::Catalog& catalog) : catalog_(catalog) {
    for (model::LabelId id = 0; id < catalog.labels.size(); ++id) {
      const model::Label& label = catalog.labels[id];
      if (label.kind == model::Kind::clock_read) reads_.push_back({id, label.name, label.site});
    }
  }

  std::vector<ReadPlace> place() {
    if (reads_.empty()) return {};
    while (lift_wrappers()) {
    }
    std::vector<ReadPlace> places(catalog_.labels.size());
    std::map<Group, std::int32_t> groups;
    std::map<std::pair<Group, Spot>, std::int32_t> spots;
    for (const Read& read : reads_) {
      // Lone reads pair up across functions, as those of two callbacks do.
      const Group group = is_lone(read) ? Group{read.clock, 0, 0, false} : group_of(read);
      places[read.label] = {read.site,
                            spots.try_emplace({group, spot_of(read)}, spots.size()).first->second,
                            groups.try_emplace(group, groups.size()).first->second,
                            read.role,
                            catalog_.sites[read.site].line,
                            is_lone(read)};
    }
    return places;
  }

 private:
  // Without line tables the file holds an offset, which differs from read to read. A timer
  // object never pairs with a plain read.
  Group group_of(const Read& read) const {
    const model::Site& site = catalog_.sites[read.site];
    return {read.clock, site.line > 0 ? site.file : 0, site.function,

            read.role != ReadRole::either};
  }

  Spot spot_of(const Read& read) const {
    const model::Site& site = catalog_.sites[read.site];
    return {site.file, site.line, site.function, site.ordinal, read.role};
  }

  bool is_lone(const Read& read) const { return spots_.at(group_of(read)).size() == 1; }

  bool lift_wrappers() {
    spots_.clear();
    for (const Read& read : reads_) spots_[group_of(read)].insert(spot_of(read));
    bool changed = false;
    std::vector<Read> kept;
    for (Read read : reads_) {
      const model::Site& site = catalog_.sites[read.site];
      if (is_lone(read) && site.caller != 0) {
        changed = true;
        read.site = site.caller;
        if (read.role == ReadRole::either)
          read.role = role_by_name(catalog_.strings[site.function]);
        // A caller that times by reading the clock itself only gets a time stamp from this one.
        const auto direct = spots_.find(group_of(read));
        if (read.role == ReadRole::either && direct != spots_.end() && direct->second.size() > 1)
          continue;
      }
      kept.push_back(read);
    }
    reads_ = std::move(kept);
    return changed;
  }

  const model::Catalog& catalog_;
  std::vector<Read> reads_;
  std::map<Group, std::set<Spot>> spots_;
};

}  // namespace

std::vector<ReadPlace> read_places(const model::Catalog& catalog) {
  return Placer(catalog).place();
}

}  // namespace kernscope::analysis
