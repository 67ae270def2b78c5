#include "timeline/timeline.hpp"

#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

// Putting more ranges than this on their levels would hold up the first picture.
constexpr std::int64_t max_nested_at_once = 500'000;

class LaidOut final : public Timeline {
 public:
  LaidOut(Contents contents, Window working) : contents_(std::move(contents)), working_(working) {
    lay_out(contents_);
  }

  const Contents& contents() const { return contents_; }

  const model::Recording& recording() const override { return *contents_.recording; }
  const analysis::Summary* summary() const override {
    return contents_.explanation ? &contents_.explanation->summary : nullptr;
  }
  const std::vector<Group>& groups() const override { return contents_.groups; }
  const std::vector<Row>& rows() const override { return contents_.rows; }
  std::size_t look_count() const override { return contents_.looks.size(); }
  Look look(LookId id) const override { return contents_.looks.at(id); }
  Window working_stretch() const override { return working_; }

  bool pieces(RowId row, std::int32_t level, const View& view, Deadline deadline,
              std::vector<Piece>& pieces) const override {
    const RowKind kind = contents_.rows.at(row).kind;
    pieces.clear();
    if (kind == RowKind::utilisation || kind == RowKind::memory) return true;
    const Level& strips = contents_.sources[row].levels.at(level);
    if (kind == RowKind::gaps) return gap_pieces(strips, view, deadline, pieces);
    const bool is_fine = timeline::pieces(strips, view, deadline, pieces);
    for (Piece& piece : pieces) piece.look = contents_.look_of(row, piece.look);
    return is_fine;
  }

  bool critical_pieces(RowId row, const View& view, Deadline deadline,
                       std::vector<Piece>& pieces) const override {
    const RowKind kind = contents_.rows.at(row).kind;
    pieces.clear();
    if (!contents_.explanation || (kind != RowKind::calls && kind != RowKind::stream)) return true;
    const auto strip = contents_.explanation->critical.find(contents_.sources[row].track);
    return strip == contents_.explanation->critical.end() ||
           timeline::pieces({strip->second}, view, deadline, pieces);
  }

  bool shares(RowId row, const View& view, Deadline deadline,
              std::vector<float>& shares) const override {
    return timeline::shares(contents_.sources.at(row).levels.front(), view, deadline, shares);
  }

  bool amounts(RowId row, const View& view, Deadline deadline,
               std::vector<std::int64_t>& bytes) const override {
    const bool is_memory = contents_.rows.at(row).kind == RowKind::memory;
    return timeline::amounts(is_memory ? contents_.sources[row].levels.front() : Level{}, view,
                             deadline, bytes);
  }

  std::optional<Item> item_at(RowId row, std::int32_t level, Window window) const override {
    return timeline::item_at(contents_, row, level, window);
  }
  std::optional<Item> neighbour(const Item& item, bool forward) const override {
    return timeline::neighbour(contents_, item, forward);
  }
  std::optional<Item> find(const std::vector<bool>& wanted_looks, const Item& from, bool forward,
                           const Progress& progress) const override {
    return timeline::find(contents_, wanted_looks, from, forward, progress);
  }

  std::vector<bool> looks_matching(std::string_view text) const override {
    std::vector<bool> matching(look_count());
    for (LookId id = 0; id < matching.size(); ++id) matching[id] = contents_.looks.holds(id, text);
    return matching;
  }

  Details details(const Item& item) const override { return timeline::details(contents_, item); }
  Place evidence(const analysis::Finding& finding) const override {
    return timeline::evidence(contents_, finding, working_);
  }
  std::vector<analysis::Phase> phases_in(Window window, const Progress& progress) const override {
    return timeline::phases_in(contents_, window, progress);
  }
  std::vector<analysis::Timer> timers_in(Window window, const Progress& progress) const override {
    return timeline::timers_in(contents_, window, progress);
  }
  analysis::Gaps gaps_in(Window window) const override {
    return timeline::gaps_in(contents_, window);
  }
  std::optional<Item> longest_of_phase(std::int32_t phase, Window window,
                                       const Progress& progress) const override {
    return timeline::longest_of_phase(contents_, phase, window, progress);
  }
  std::optional<Item> longest_named(std::string_view name, Window window,
                                    const Progress& progress) const override {
    return longest(contents_, contents_.looks.named(name), window, progress);
  }

 private:
  Contents contents_;
  Window working_;
};

std::int64_t range_count(const Contents& contents) {
  std::int64_t count = 0;
  for (const model::Block& block : contents.recording->blocks()) {
    if (nests(contents.catalog().tracks[block.track].lane)) count += block.count;
  }
  return count;
}

}  // namespace

std::shared_ptr<const Timeline> plain_timeline(std::shared_ptr<const model::Recording> recording,
                                               const Progress& progress) {
  const auto cache = std::make_shared<PageCache>();
  const auto is_shown = [](const model::Track& track) {
    return row_kind_of(track.lane).has_value();
  };
  TrackStrips tracks = track_strips(recording, is_shown, cache, part_of(progress, 0, 0.8));
  Looks looks(recording->catalog());
  Contents contents{std::move(recording), cache, std::move(tracks), std::move(looks)};
  if (range_count(contents) <= max_nested_at_once) nest_ranges(contents, part_of(progress, 0.8, 1));
  const Window working = working_stretch(contents);
  return std::make_shared<const LaidOut>(std::move(contents), working);
}

std::shared_ptr<const Timeline> explained_timeline(const Timeline& plain, const Progress& progress,
                                                   analysis::Settings settings) {
  Contents contents = dynamic_cast<const LaidOut&>(plain).contents();
  const double nesting = contents.nested ? 0 : 0.05;
  if (!contents.nested) nest_ranges(contents, part_of(progress, 0, nesting));
  explain(contents, std::move(settings), part_of(progress, nesting, 1));
  return std::make_shared<const LaidOut>(std::move(contents), plain.working_stretch());
}

}  // namespace kernscope::timeline
