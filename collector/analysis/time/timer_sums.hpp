#pragma once

#include <map>

#include "analysis/replay/spans.hpp"
#include "analysis/time/names.hpp"

namespace kernscope::analysis {

/// One reading of a stopwatch.
struct Lap {
  SpanResult span;
  Ns startup = 0;
  ThreadId thread = 0;
  Ns start = 0;  // Of what it measured.
};

/// Sums the readings of each stopwatch, and judges it.
class TimerSums {
 public:
  struct Key {
    model::SiteId start = 0, stop = 0;
    bool by_events = false;
    model::StringId kernel = 0;  // The first between two events: a helper's events time many.

    bool operator<(const Key& other) const {
      return std::tie(start, stop, by_events, kernel) <
             std::tie(other.start, other.stop, other.by_events, other.kernel);
    }
  };

  TimerSums(const model::Catalog& catalog, Observer* observer);

  void add(Key key, const Lap& lap);

  /// In the order of their first readings.
  std::vector<Timer> judge(const model::Catalog& catalog, const Names& names) const;

 private:
  struct Sum {
    Key key;
    Lap total;
  };

  Observer* observer_;
  std::vector<model::SiteId> originals_;  // By site: the first that differs only in ordinals.
  std::map<Key, std::size_t> index_;
  std::vector<Sum> sums_;
};

}  // namespace kernscope::analysis
