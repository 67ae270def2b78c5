#include "analysis/time/read_places.hpp"

#include <map>
#include <set>
#include <tuple>

namespace kernscope::analysis {
namespace {

using Function = std::tuple<model::StringId, model::StringId, model::StringId>;  // With its clock.
using Spot = std::tuple<model::StringId, std::int32_t, model::StringId, std::int64_t>;

struct Read {
  model::LabelId label;
  model::StringId clock;
  model::SiteId site;
};

class Placer {
 public:
  explicit Placer(const model::Catalog& catalog) : catalog_(catalog) {
    for (model::LabelId id = 0; id < catalog.labels.size(); ++id) {
      const model::Label& label = catalog.labels[id];
      if (label.kind == model::Kind::clock_read) reads_.push_back({id, label.name, label.site});
    }
  }

  std::vector<ReadPlace> place() {
    while (lift_wrappers()) {
    }
    std::vector<ReadPlace> places(catalog_.labels.size());
    std::map<Function, std::int32_t> groups;
    std::map<Spot, std::int32_t> spots;
    for (const Read& read : reads_) {
      // Lone reads pair up across functions, as those of `start()` and `stop()` do.
      const Function group =
          is_lone(read) ? Function{read.clock, 0, 0} : function_of(read.clock, read.site);
      places[read.label] = {read.site,
                            spots.try_emplace(spot_of(read.site), spots.size()).first->second,
                            groups.try_emplace(group, groups.size()).first->second,
                            catalog_.sites[read.site].line > 0};
    }
    return places;
  }

 private:
  // Without line tables the file holds an offset, which differs from read to read.
  Function function_of(model::StringId clock, model::SiteId id) const {
    const model::Site& site = catalog_.sites[id];
    return {clock, site.line > 0 ? site.file : 0, site.function};
  }

  Spot spot_of(model::SiteId id) const {
    const model::Site& site = catalog_.sites[id];
    return {site.file, site.line, site.function, site.ordinal};
  }

  bool is_lone(const Read& read) const {
    return spots_.at(function_of(read.clock, read.site)).size() == 1;
  }

  bool lift_wrappers() {
    spots_.clear();
    for (const Read& read : reads_)
      spots_[function_of(read.clock, read.site)].insert(spot_of(read.site));
    bool changed = false;
    std::vector<Read> kept;
    for (Read read : reads_) {
      const model::SiteId caller = catalog_.sites[read.site].caller;
      if (is_lone(read) && caller != 0) {
        // A caller that times by reading the clock itself only gets a time stamp from this one.
        const auto direct = spots_.find(function_of(read.clock, caller));
        changed = true;
        if (direct != spots_.end() && direct->second.size() > 1) continue;
        read.site = caller;
      }
      kept.push_back(read);
    }
    reads_ = std::move(kept);
    return changed;
  }

  const model::Catalog& catalog_;
  std::vector<Read> reads_;
  std::map<Function, std::set<Spot>> spots_;
};

}  // namespace

std::vector<ReadPlace> read_places(const model::Catalog& catalog) {
  return Placer(catalog).place();
}

}  // namespace kernscope::analysis
