#include <set>

#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

/// A level of a row.
struct Line {
  RowId row;
  std::size_t level;
};

void walk(const Contents& contents, Line line, bool forward, auto&& open, auto&& take) {
  const Level& level = contents.sources.at(line.row).levels.at(line.level);
  for (std::size_t strip = 0; strip < level.size(); ++strip) {
    level[strip]->walk(forward, open, [&](const Glance& entry, std::int64_t index) {
      take(contents.item_of(line.row, line.level, strip, entry, index));
    });
  }
}

bool has_items(RowKind kind) {
  return kind != RowKind::utilisation && kind != RowKind::memory;
}

/// The looks that are asked for, and the lines that may show them.
struct Wanted {
  Wanted(const Contents& contents, const std::vector<bool>& wanted_looks) : looks(wanted_looks) {
    std::set<RowKind> kinds;
    for (LookId look = 0; look < contents.looks.size(); ++look) {
      if (has(look)) kinds.insert(contents.looks.home(look));
    }
    if (kinds.contains(RowKind::phases)) kinds.insert(RowKind::projected_phases);
    for (RowId row = 0; row < std::ssize(contents.rows); ++row) {
      const RowKind kind = contents.rows[row].kind;
      if (!has_items(kind) || !kinds.contains(kind)) continue;
      for (std::size_t level = 0; level < contents.sources[row].levels.size(); ++level) {
        lines.push_back({row, level});
      }
    }
  }

  bool has(LookId look) const { return look < looks.size() && looks[look]; }

  const std::vector<bool>& looks;
  std::vector<Line> lines;
};

/// Keeps the nearest of the items that lie on one side of another.
class Nearest {
 public:
  Nearest(const Item& from, bool forward) : from_(from), forward_(forward) {}

  /// Whether there may be a nearer one below this glance, with its start in the window.
  bool may_be_in(const Glance& glance, Window starts) const {
    if (best) (forward_ ? starts.end : starts.start) = best->start;
    return touches(glance, starts);
  }

  void offer(const Item& item) {
    if (leads(from_, item) && (!best || leads(item, *best))) best = item;
  }

  std::optional<Item> best;

 private:
  bool leads(const Item& a, const Item& b) const {
    const auto key = [](const Item& of) { return std::tie(of.start, of.row, of.level, of.handle); };
    return forward_ ? key(a) < key(b) : key(b) < key(a);
  }

  const Item& from_;
  bool forward_;
};

Ns length_of(const std::optional<Item>& item) {
  return item ? item->end - item->start : -1;
}

}  // namespace

std::optional<Item> item_at(const Contents& contents, RowId row, std::int32_t level,
                            Window window) {
  std::optional<Item> best;
  if (!has_items(contents.rows.at(row).kind)) return best;
  // The glances tell how long it is at least, which spares reading each one that beats the last.
  Ns surely = -1;
  for (const auto& strip : contents.sources[row].levels.at(level)) {
    const auto open = [&](const Glance& glance) {
      const bool is_inside = glance.start >= window.start && glance.end <= window.end;
      if (is_inside) surely = std::max(surely, glance.weight);
      return !is_inside && touches(glance, window) && glance.weight > surely;
    };
    strip->walk(true, open, [](const Glance&, std::int64_t) {});
  }
  walk(
      contents, {row, static_cast<std::size_t>(level)}, true,
      [&](const Glance& glance) {
        return touches(glance, window) && glance.weight >= surely &&
               glance.weight > length_of(best);
      },
      [&](const Item& item) { best = item; });
  return best;
}

std::optional<Item> neighbour(const Contents& contents, const Item& item, bool forward) {
  Nearest nearest(item, forward);
  const Window side = forward ? Window{item.start, INT64_MAX} : Window{INT64_MIN, item.start};
  walk(
      contents, {item.row, static_cast<std::size_t>(item.level)}, forward,
      [&](const Glance& glance) { return nearest.may_be_in(glance, side); },
      [&](const Item& other) { nearest.offer(other); });
  return nearest.best;
}

// It searches ever longer stretches, so that a line without a match is read no further than the
// line that has one.
std::optional<Item> find(const Contents& contents, const std::vector<bool>& wanted_looks,
                         const Item& from, bool forward, const Progress& progress, Ns least) {
  const Wanted wanted(contents, wanted_looks);
  const model::Run& run = contents.catalog().run;
  const Ns origin = std::clamp(from.start, run.start, run.end);
  const Ns room = forward ? run.end - origin : origin - run.start;
  const Ns longest_stride = std::max<Ns>(1000, (run.end - run.start) / 256);
  Nearest nearest(from, forward);
  for (Ns near = 0; near <= room && !nearest.best;) {
    const Ns far = near + std::min(room - near, std::clamp<Ns>(near, 1000, longest_stride));
    const Window starts =
        forward ? Window{origin + near, origin + far} : Window{origin - far, origin - near};
    const auto open = [&](const Glance& glance) {
      if (glance.weight < least || !nearest.may_be_in(glance, starts)) return false;
      if (glance.count > part_events) progress(share_at(near, {0, room}));
      return true;
    };
    for (const Line line : wanted.lines) {
      walk(contents, line, forward, open, [&](const Item& item) {
        if (wanted.has(item.look) && item.start >= starts.start) nearest.offer(item);
      });
    }
    near = far + 1;
  }
  return nearest.best;
}

std::optional<Item> longest(const Contents& contents, const std::vector<bool>& wanted_looks,
                            Window window, const Progress& progress) {
  const Wanted wanted(contents, wanted_looks);
  const model::Run& run = contents.catalog().run;
  const Window searched{std::max(window.start, run.start), std::min(window.end, run.end)};
  std::optional<Item> best;
  double done = 0;
  for (const Line line : wanted.lines) {
    const auto open = [&](const Glance& glance) {
      if (!touches(glance, window) || glance.weight <= length_of(best)) return false;
      if (glance.count > part_events) {
        progress((done + share_at(glance.start, searched)) /
                 static_cast<double>(wanted.lines.size()));
      }
      return true;
    };
    walk(contents, line, true, open, [&](const Item& item) {
      if (wanted.has(item.look) && item.start >= window.start && item.start < window.end)
        best = item;
    });
    ++done;
  }
  return best;
}

std::optional<Item> item_of(const Contents& contents, const model::Event& event) {
  const RowId row = contents.row_of_track[event.track];
  std::optional<Item> found;
  if (row == model::unknown) return found;
  for (std::size_t level = 0; level < contents.sources[row].levels.size(); ++level) {
    walk(
        contents, {row, level}, true,
        [&](const Glance& glance) {
          return !found && glance.start <= event.start && glance.end >= event.end;
        },
        [&](const Item& item) {
          if (item.start != event.start || item.end != event.end) return;
          const model::Event shown = contents.event_of(item);
          if (shown.label == event.label && shown.extra == event.extra) found = item;
        });
  }
  return found;
}

}  // namespace kernscope::timeline
