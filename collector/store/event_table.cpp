#include "store/event_table.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "model/limits.hpp"
#include "model/packing.hpp"
#include "store/checksums.hpp"
#include "store/consistency.hpp"
#include "store/schema.hpp"
#include "store/untrusted.hpp"

namespace kernscope::store {
namespace {

// Several times what the rows of one block take.
constexpr std::int64_t steps_per_block = 50 * model::max_block_events;

std::int64_t value_bits(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_FLOAT: return std::bit_cast<std::int64_t>(sqlite3_value_double(value));
    // SQLite stores NaN as NULL.
    case SQLITE_NULL: return std::bit_cast<std::int64_t>(std::nan(""));
    default: return sqlite3_value_int64(value);
  }
}

class EventTable : public model::BlockSource {
 public:
  EventTable(Database database, const model::Catalog& catalog)
      : database_(std::move(database)), query_(prepare()), site_count_(catalog.sites.size()) {
    for (const model::Label& label : catalog.labels) label_kinds_.push_back(label.kind);
    for (const model::Track& track : catalog.tracks) track_lanes_.push_back(track.lane);
    checksums_.follow(catalog);
    // Pages of events are seldom needed again soon, and a few buffers stay in the processor's
    // cache.
    database_.execute("PRAGMA cache_size = 64");
    // A file of format 1 has none of these.
    has_zoom_ = has("_zoom1_parts") && has("_zoom1_groups");
    if (has("_checksums")) {
      checksum_query_.emplace(database_,
                              "SELECT events, parts, groups FROM _checksums WHERE first_row = ?");
    }
  }

  void read(const model::Block& block, std::int64_t first, std::int64_t count,
            std::vector<model::Event>& events) override {
    events.clear();
    events.reserve(count);
    std::unique_lock lock(mutex_);
    block_ = &block;
    events_ = &events;
    database_.allow_steps(steps_per_block);
    query_.bind(1, block.first_row + first);
    query_.bind(2, block.first_row + first + count);
    while (query_.step()) {
    }
    const bool is_new = count == block.count && !sound_blocks_.contains(block.first_row);
    if (!is_new) lock.unlock();
    check_rows(block, first, count, events);
    if (is_new) check_whole(block, events);
  }

  void visit_parts(const PartsVisitor& visit) override {
    if (!has_zoom_) return;
    const std::lock_guard lock(mutex_);
    database_.allow_scans();
    Statement query(database_, "SELECT first_row, packed FROM _zoom1_parts");
    while (query.step()) {
      if (!matches(query.integer(0), Sum::parts, checksum_of(query.text(1)))) {
        model::fail_as_bad_zoom();
      }
      visit(query.integer(0), query.text(1));
    }
  }

  std::string groups(const model::Block& block) override {
    const std::lock_guard lock(mutex_);
    database_.allow_steps(steps_per_block);
    if (!groups_query_) {
      groups_query_.emplace(database_, "SELECT packed FROM _zoom1_groups WHERE first_row = ?");
    }
    groups_query_->bind(1, block.first_row);
    std::string packed;
    while (groups_query_->step()) packed = groups_query_->text(0);
    if (!matches(block.first_row, Sum::groups, checksum_of(packed))) model::fail_as_bad_zoom();
    return packed;
  }

 private:
  enum class Sum : std::uint8_t { events, parts, groups };

  bool has(std::string_view table) { return !columns_of(database_, table).empty(); }

  // Rows reach an aggregate function half as fast again as they reach sqlite3_step's caller.
  Statement prepare() {
    sqlite3_create_function(database_.handle(), "take", 6, SQLITE_UTF8 | SQLITE_DIRECTONLY, this,
                            nullptr, take, [](sqlite3_context*) {});
    return {database_,
            "SELECT take(start, duration, label, correlation, value, extra) FROM _events "
            "WHERE rowid >= ? AND rowid < ?"};
  }

  static void take(sqlite3_context* context, int /*count*/, sqlite3_value** row) {
    const auto& self = *static_cast<EventTable*>(sqlite3_user_data(context));
    model::Event& event = self.events_->emplace_back();
    event.track = self.block_->track;
    event.start = wrapping_sum(self.block_->first_start, sqlite3_value_int64(row[0]));
    event.end = wrapping_sum(event.start, sqlite3_value_int64(row[1]));
    const auto label = static_cast<std::uint64_t>(sqlite3_value_int64(row[2]));
    event.label = static_cast<model::LabelId>(std::min<std::uint64_t>(label, UINT32_MAX));
    if (sqlite3_value_type(row[3]) != SQLITE_NULL) {
      event.correlation = wrapping_sum(self.block_->base_correlation, sqlite3_value_int64(row[3]));
    }
    event.value = value_bits(row[4]);
    event.extra = sqlite3_value_int64(row[5]);
  }

  void check_rows(const model::Block& block, std::int64_t first, std::int64_t count,
                  const std::vector<model::Event>& events) const {
    check(std::ssize(events) == count &&
          (first > 0 ? events.front().start >= block.first_start
                     : events.front().start == block.first_start) &&
          std::is_sorted(events.begin(), events.end(), model::earlier));
    for (const model::Event& event : events) {
      check(event.label < label_kinds_.size() && event.start <= event.end &&
            event.end <= block.last_end);
      const model::Kind kind = label_kinds_[event.label];
      check(lane_of(kind) == track_lanes_[block.track]);
      check(kind != model::Kind::sample || static_cast<std::uint64_t>(event.value) < site_count_);
    }
  }

  void check_whole(const model::Block& block, const std::vector<model::Event>& events) {
    if (!matches(block.first_row, Sum::events, checksums_.of(events))) {
      fail("the file is damaged: its events are not those that were written");
    }
    for (const model::Event& event : events) totals_.add(event, label_kinds_[event.label]);
    sound_blocks_.insert(block.first_row);
  }

  // True also if the block has no checksums.
  bool matches(std::int64_t first_row, Sum which, std::int64_t sum) {
    if (!checksum_query_) return true;
    bool is_equal = true;
    checksum_query_->bind(1, first_row);
    while (checksum_query_->step()) {
      is_equal = checksum_query_->integer(static_cast<int>(which)) == sum;
    }
    return is_equal;
  }

  std::mutex mutex_;  // For the database, its statements, the block at hand and those seen.
  Database database_;
  Statement query_;
  std::optional<Statement> groups_query_, checksum_query_;
  bool has_zoom_ = false;
  std::size_t site_count_;
  std::vector<model::Kind> label_kinds_;
  std::vector<model::Lane> track_lanes_;
  Checksums checksums_;
  model::TotalsGuard totals_;
  std::unordered_set<std::int64_t> sound_blocks_;  // By first row.
  const model::Block* block_ = nullptr;
  std::vector<model::Event>* events_ = nullptr;
};

}  // namespace

std::unique_ptr<model::BlockSource> event_table(Database database, const model::Catalog& catalog) {
  return std::make_unique<EventTable>(std::move(database), catalog);
}

}  // namespace kernscope::store
