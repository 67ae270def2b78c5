#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <optional>

#include "model/read_ahead.hpp"
#include "store/schema.hpp"
#include "store/sqlite.hpp"
#include "store/store.hpp"
#include "support/error.hpp"
#include "support/file_system.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace kernscope::store {
namespace {

void check(bool sound) {
  if (!sound) fail("the file is damaged: its tables contradict each other");
}

template <typename Row>
void read_rows(Database& database, std::string_view table, std::vector<Row>& rows) {
  std::string sql = "SELECT id";
  const Row blank{};
  fields(blank, [&](std::string_view column, const auto&) { sql.append(", ").append(column); });
  Statement query(database, fmt::format("{} FROM {} ORDER BY id", sql, table));
  for (rows.clear(); query.step();) {
    check(query.integer(0) == std::ssize(rows));
    int column = 0;
    fields(rows.emplace_back(), [&]<typename Member>(std::string_view, Member& member) {
      if constexpr (std::is_same_v<Member, std::string>) {
        member = valid_utf8(query.text(++column));
      } else {
        member = static_cast<Member>(query.integer(++column));
      }
    });
  }
}

model::Run read_run(Database& database) {
  std::vector<model::Run> runs;
  read_rows(database, "_run", runs);
  check(runs.size() == 1);
  return runs.front();
}

// Everything downstream indexes by these ids without looking.
void check_references(const model::Catalog& catalog) {
  const auto check_process = [&](model::ProcessId id) {
    check(id >= 0 && id < std::ssize(catalog.processes));
  };
  const auto check_device = [&](model::DeviceId id) {
    check(id >= model::unknown && id < std::ssize(catalog.devices));
  };
  check(!catalog.strings.empty() && !catalog.sites.empty());
  for (const model::Site& site : catalog.sites) {
    check(site.file < catalog.strings.size() && site.function < catalog.strings.size());
    // A caller is added before its callee, so a chain of callers always ends.
    check(site.caller == 0 || site.caller < &site - catalog.sites.data());
  }
  for (const model::Label& label : catalog.labels) {
    check(label.name < catalog.strings.size() && label.domain < catalog.strings.size());
    check(label.site < catalog.sites.size());
    check_device(label.source_device);
    check_device(label.target_device);
  }
  for (const model::Track& track : catalog.tracks) {
    check_process(track.process);
    check_device(track.device);
    check(track.lane != model::Lane::stream || track.device != model::unknown);
  }
  for (const model::Thread& thread : catalog.threads) check_process(thread.process);
  for (const model::Stream& stream : catalog.streams) check_process(stream.process);
  for (const model::Context& context : catalog.contexts) {
    check_process(context.process);
    check_device(context.device);
  }
}

// No row may go unread, and no difference of two times may overflow.
void check_blocks(const model::Catalog& catalog, const std::vector<model::Block>& blocks,
                  std::int64_t last_row) {
  constexpr model::Ns limit = model::Ns{1} << 62;
  const model::Run& run = catalog.run;
  check(-limit < run.start && run.start <= run.end && run.end < limit);
  std::int64_t next_row = 1;
  for (const model::Block& block : blocks) {
    check(block.first_row == next_row && run.start <= block.first_start &&
          block.last_end <= run.end);
    check(block.track < catalog.tracks.size() && block.count > 0 &&
          block.count <= static_cast<std::int64_t>(model::max_block_events));
    next_row += block.count;
  }
  check(next_row == last_row + 1);
}

void check_format(Database& database) {
  if (database.integer("PRAGMA application_id") != application_id) {
    fail("this is not a kernscope recording");
  }
  const std::int64_t version = database.integer("PRAGMA user_version");
  if (version > format_version) {
    fail("this recording has format {}, and this kernscope reads up to format {}: upgrade it",
         version, format_version);
  }
  check(version >= 1);
}

// Under LD_PRELOAD a program that dies cannot wait for its collector, so the reader does.
void await_collector(const std::function<model::Run()>& latest_run) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    const model::Run run = latest_run();
    if (run.finished || run.collector == getpid() || run.host != host_name() ||
        is_running(run.program) || !is_running(run.collector)) {
      return;
    }
    usleep(10'000);
  }
}

class EventTable : public model::BlockSource {
 public:
  EventTable(Database database, const model::Catalog& catalog)
      : database_(std::move(database)), query_(prepare()) {
    for (const model::Label& label : catalog.labels) label_lanes_.push_back(lane_of(label.kind));
    for (const model::Track& track : catalog.tracks) track_lanes_.push_back(track.lane);
  }

  void read(const model::Block& block, std::int64_t first, std::int64_t count,
            std::vector<model::Event>& events) override {
    events.clear();
    events.reserve(count);
    std::unique_lock lock(mutex_);
    block_ = &block;
    events_ = &events;
    query_.bind(1, block.first_row + first);
    query_.bind(2, block.first_row + first + count);
    while (query_.step()) {
    }
    lock.unlock();
    check(std::ssize(events) == count &&
          (first > 0 ? events.front().start >= block.first_start
                     : events.front().start == block.first_start) &&
          std::is_sorted(events.begin(), events.end(), model::earlier));
    for (const model::Event& event : events) {
      check(event.label < label_lanes_.size() && event.start <= event.end &&
            event.end <= block.last_end && label_lanes_[event.label] == track_lanes_[block.track]);
    }
  }

  // A file of format 1 has no such tables, and a later one may have those of another version.
  void visit_parts(const PartsVisitor& visit) override {
    const std::lock_guard lock(mutex_);
    if (database_.integer("SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN "
                          "('_zoom1_parts', '_zoom1_groups')") != 2) {
      return;
    }
    Statement query(database_, "SELECT first_row, packed FROM _zoom1_parts");
    while (query.step()) visit(query.integer(0), query.text(1));
  }

  std::string groups(const model::Block& block) override {
    const std::lock_guard lock(mutex_);
    if (!groups_query_) {
      groups_query_.emplace(database_, "SELECT packed FROM _zoom1_groups WHERE first_row = ?");
    }
    groups_query_->bind(1, block.first_row);
    std::string packed;
    while (groups_query_->step()) packed = groups_query_->text(0);
    return packed;
  }

 private:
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
    event.label = static_cast<model::LabelId>(sqlite3_value_int64(row[2]));
    if (sqlite3_value_type(row[3]) != SQLITE_NULL) {
      event.correlation = wrapping_sum(self.block_->base_correlation, sqlite3_value_int64(row[3]));
    }
    event.value = value_bits(row[4]);
    event.extra = sqlite3_value_int64(row[5]);
  }

  static std::int64_t value_bits(sqlite3_value* value) {
    switch (sqlite3_value_type(value)) {
      case SQLITE_FLOAT: return std::bit_cast<std::int64_t>(sqlite3_value_double(value));
      // SQLite stores NaN as NULL.
      case SQLITE_NULL: return std::bit_cast<std::int64_t>(std::nan(""));
      default: return sqlite3_value_int64(value);
    }
  }

  std::mutex mutex_;  // For the database, its statements and the block at hand.
  Database database_;
  Statement query_;
  std::optional<Statement> groups_query_;
  std::vector<model::Lane> label_lanes_, track_lanes_;
  const model::Block* block_ = nullptr;
  std::vector<model::Event>* events_ = nullptr;
};

model::Recording read_index(Database database) {
  // One transaction gives a consistent index. The rows that it points to never change.
  database.execute("BEGIN");
  model::Catalog catalog;
  catalog.run = read_run(database);
  const auto read = [&](std::string_view table, auto& rows) { read_rows(database, table, rows); };
  growing_tables(read, catalog);
  changing_tables(read, catalog);
  std::vector<model::Block> blocks;
  read("_blocks", blocks);
  const std::int64_t last_row = database.integer("SELECT max(rowid) FROM _events");
  database.execute("COMMIT");

  check_references(catalog);
  check_blocks(catalog, blocks, last_row);
  auto events =
      model::reading_ahead(std::make_unique<EventTable>(std::move(database), catalog), blocks);
  return {std::move(catalog), std::move(blocks), std::move(events)};
}

// Where locks may not reach the writer's machine, SQLite would take a live writer's journal for a
// dead one's and roll it back. So the file is only read, and read again if a commit was under way.
// What stays broken for seconds has lost its writer.
std::optional<model::Recording> open_without_locks(const std::string& path) {
  const auto unlocked = [&] {
    Database database(path, Database::Access::foreign);
    check_format(database);
    return database;
  };
  for (int attempt = 0; attempt < 30; ++attempt, usleep(100'000)) {
    try {
      await_collector([&] {
        Database database = unlocked();
        return read_run(database);
      });
      return read_index(unlocked());
    } catch (const Error&) {
      if (attempt > 2 && access((path + "-journal").c_str(), F_OK) != 0) throw;
    }
  }
  return std::nullopt;
}

}  // namespace

model::Recording open(const std::string& path) {
  if (is_on_network(path) || refuses_locks(path)) {
    if (auto recording = open_without_locks(path)) return std::move(*recording);
  }
  Database database(path, Database::Access::read);
  check_format(database);
  await_collector([&] { return read_run(database); });
  return read_index(std::move(database));
}

}  // namespace kernscope::store
