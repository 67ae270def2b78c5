#include <sqlite3.h>

#include "model/names.hpp"
#include "model/zoom.hpp"
#include "store/checksums.hpp"
#include "store/inserter.hpp"
#include "store/schema.hpp"
#include "store/sqlite.hpp"
#include "store/store.hpp"
#include "support/error.hpp"

namespace kernscope::store {
namespace {

constexpr std::int64_t max_uncommitted_rows = 100'000;  // They wait in memory.
constexpr int page_bytes = 4096;

template <typename Row>
std::string create_sql(std::string_view table) {
  std::string sql = fmt::format("CREATE TABLE {} (id INTEGER PRIMARY KEY", table);
  const Row row{};
  fields(row, [&]<typename Member>(std::string_view column, const Member&) {
    sql += fmt::format(", {} {}", column, std::is_same_v<Member, std::string> ? "TEXT" : "INTEGER");
  });
  return sql + ");";
}

template <typename Row>
int column_count() {
  int count = 0;
  const Row row{};
  fields(row, [&](auto&&...) { ++count; });
  return count;
}

template <typename Row>
void write_rows(Database& database, std::string_view table, std::span<const Row> rows,
                std::size_t first_id) {
  auto id = static_cast<std::int64_t>(first_id);
  Inserter(database, table, 1 + column_count<Row>())
      .insert(rows, [&](const Row& row, Inserter::Cells& cells) {
        cells.add(id++);
        fields(row, [&]<typename Member>(std::string_view, const Member& member) {
          if constexpr (std::is_same_v<Member, std::string>) {
            cells.add_text(member);
          } else {
            cells.add(static_cast<std::int64_t>(member));
          }
        });
      });
}

template <typename Row>
void write_changes(Database& database, std::string_view table, std::span<const Row> rows,
                   std::span<const Row> old) {
  const std::size_t shared = std::min(rows.size(), old.size());
  for (std::size_t id = 0; id < shared; ++id) {
    if (rows[id] != old[id]) write_rows(database, table, rows.subspan(id, 1), id);
  }
  write_rows(database, table, rows.subspan(shared), shared);
  database.execute(fmt::format("DELETE FROM {} WHERE id >= {}", table, rows.size()));
}

// A rollback journal keeps the recording in one file. A kill cannot harm it without fsync, which
// guards only against a crash of the machine, and would stall the collector. Without spills
// the file is locked, and half written, only for the moment of a commit.
constexpr std::string_view pragmas = "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF;";

void create_schema(Database& database) {
  std::string sql = fmt::format(
      "PRAGMA page_size = {}; {} BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {};",
      page_bytes, pragmas, application_id, format_version);
  const auto create = [&]<typename Row>(std::string_view table, const std::vector<Row>&) {
    sql += create_sql<Row>(table);
  };
  const model::Catalog empty;
  growing_tables(create, empty);
  changing_tables(create, empty);
  sql += create_sql<model::Run>("_run") + create_sql<model::Block>("_blocks");
  sql += events_and_views_sql;
  for (int id = 1; !name_of(static_cast<model::Direction>(id)).empty(); ++id) {
    sql += fmt::format("INSERT INTO _words VALUES ({}, '{}', nullif('{}', ''));", id,
                       name_of(static_cast<model::Direction>(id)),
                       name_of(static_cast<model::Memory>(id)));
  }
  database.execute(sql);
}

Database created(const std::string& path) {
  Database database(path, Database::Access::write);
  create_schema(database);
  return database;
}

Database cut_back(const std::string& path, const model::Catalog& catalog, std::int64_t events) {
  Database database(path, Database::Access::write);
  std::string sql = fmt::format("{} BEGIN; DELETE FROM _events WHERE rowid > {};", pragmas, events);
  for (const char* table : {"_blocks", "_zoom1_parts", "_zoom1_groups", "_checksums"}) {
    sql += fmt::format("DELETE FROM {} WHERE first_row > {};", table, events);
  }
  const auto cut = [&](std::string_view table, const auto& rows) {
    sql += fmt::format("DELETE FROM {} WHERE id >= {};", table, rows.size());
  };
  growing_tables(cut, catalog);
  changing_tables(cut, catalog);
  database.execute(sql);
  return database;
}

void insert_events(Inserter& inserter, const model::Catalog& catalog, const model::Block& block,
                   std::span<const model::Event> events) {
  inserter.insert(events, [&](const model::Event& event, Inserter::Cells& row) {
    row.add(wrapping_difference(event.start, block.first_start));
    row.add(wrapping_difference(event.end, event.start));
    row.add(event.label);
    if (event.correlation == 0) {
      row.add_null();
    } else {
      row.add(wrapping_difference(event.correlation, block.base_correlation));
    }
    if ((catalog.label(event).flags & model::flag::real_payload) != 0) {
      row.add_real_bits(event.value);
    } else {
      row.add(event.value);
    }
    row.add(event.extra);
  });
}

void insert_zoom(Statement& insert, const model::Block& block, const std::string& packed) {
  insert.bind(1, block.first_row);
  sqlite3_bind_blob64(insert.handle(), 2, packed.data(), packed.size(), SQLITE_STATIC);
  insert.step();
}

}  // namespace

struct Writer::State {
  explicit State(const std::string& path) : database(created(path)) {}

  State(const std::string& path, const model::Catalog& catalog, std::int64_t events)
      : database(cut_back(path, catalog, events)),
        next_row(events + 1),
        committed_rows(next_row),
        block_count(database.integer("SELECT count(*) FROM _blocks")) {
    std::size_t* count = written_counts;
    growing_tables([&](std::string_view, const auto& rows) { *count++ = rows.size(); }, catalog);
  }

  void begin() {
    if (sqlite3_get_autocommit(database.handle()) == 0) return;
    // Every commit writes the run anew. Its old row leads the journal, and tells whose that is.
    database.execute("BEGIN; DELETE FROM _run");
  }

  void write_catalog(const model::Catalog& catalog) {
    begin();
    std::size_t* count = written_counts;
    growing_tables(
        [&]<typename Row>(std::string_view table, const std::vector<Row>& rows) {
          write_rows(database, table, std::span(rows).subspan(*count), *count);
          *count++ = rows.size();
        },
        catalog);
    changing_tables(
        [&]<typename Row>(std::string_view table, const std::vector<Row>& rows,
                          std::vector<Row>& old) {
          if (rows == old) return;
          write_changes<Row>(database, table, rows, old);
          old = rows;
        },
        catalog, written);
    write_rows(database, "_run", std::span(&catalog.run, 1), 0);
  }

  Database database;
  Inserter event_rows{database, "_events", 6};
  Statement insert_parts{database, insert_sql("_zoom1_parts", 2)};
  Statement insert_groups{database, insert_sql("_zoom1_groups", 2)};
  Statement insert_checksums{database, insert_sql("_checksums", 4)};
  Checksums checksums;
  std::int64_t next_row = 1, committed_rows = 0;
  std::size_t block_count = 0;
  std::size_t written_counts[4] = {};  // Of the growing tables.
  model::Catalog written;              // Of the changing tables.
};

Writer::Writer(const std::string& path) : state_(std::make_unique<State>(path)) {}

Writer::Writer(const std::string& path, const model::Catalog& catalog, std::int64_t events)
    : state_(std::make_unique<State>(path, catalog, events)) {}

Writer::~Writer() = default;

void Writer::continue_in(const std::string& path) {
  state_ = std::make_unique<State>(path);
}

void Writer::append(const model::Catalog& catalog, std::span<const model::Event> events) {
  State& state = *state_;
  state.begin();
  const model::Block block = describe_block(events, state.next_row);
  write_rows(state.database, "_blocks", std::span(&block, 1), state.block_count++);
  state.next_row += block.count;
  const model::BlockZoom zoom = model::zoom_of(events);
  insert_zoom(state.insert_parts, block, zoom.parts);
  insert_zoom(state.insert_groups, block, zoom.groups);
  state.checksums.follow(catalog);
  state.insert_checksums.bind(1, block.first_row);
  state.insert_checksums.bind(2, state.checksums.of(events));
  state.insert_checksums.bind(3, checksum_of(zoom.parts));
  state.insert_checksums.bind(4, checksum_of(zoom.groups));
  state.insert_checksums.step();
  insert_events(state.event_rows, catalog, block, events);
  if (state.next_row - state.committed_rows > max_uncommitted_rows) commit_if_free(catalog);
}

void Writer::commit(const model::Catalog& catalog) {
  state_->write_catalog(catalog);
  // Readers lock the file for moments, but a query in the sqlite3 shell can take long.
  for (int attempt = 0; !state_->database.try_commit(); ++attempt) {
    if (attempt == 3000) fail("another program has kept the file locked for five minutes");
    sqlite3_sleep(100);
  }
}

bool Writer::commit_if_free(const model::Catalog& catalog) {
  state_->write_catalog(catalog);
  if (!state_->database.try_commit()) return false;
  state_->committed_rows = state_->next_row;
  return true;
}

std::int64_t Writer::events() const {
  return state_->next_row - 1;
}

std::int64_t Writer::bytes(const model::Catalog& catalog) {
  state_->write_catalog(catalog);
  return state_->database.integer("PRAGMA page_count") * page_bytes;
}

void note_loss(const std::string& path, const std::string& ending, std::int64_t dropped) {
  Database database(path, Database::Access::write);
  database.execute("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = MEMORY");
  Statement update(database, "UPDATE _run SET ending = ?, dropped = ?, collector = 0, program = 0");
  update.bind(1, ending);
  update.bind(2, dropped);
  update.step();
}

}  // namespace kernscope::store
