#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "model/read_ahead.hpp"
#include "store/consistency.hpp"
#include "store/event_table.hpp"
#include "store/schema.hpp"
#include "store/store.hpp"
#include "store/untrusted.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "support/file_system.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace kernscope::store {
namespace {

constexpr std::size_t long_table_rows = 4096;

template <typename Member>
Member number_in(const Statement& query, int column) {
  // A million labels have 21 million numbers, and each call for a column costs several for a value.
  sqlite3_value* value = sqlite3_column_value(query.handle(), column);
  const bool is_integer = sqlite3_value_type(value) == SQLITE_INTEGER;
  const std::int64_t number = sqlite3_value_int64(value);
  const auto member = static_cast<Member>(number);
  check(is_integer && static_cast<std::int64_t>(member) == number);
  return member;
}

// Growing by steps would hold a long table twice. A damaged one may claim any length.
template <typename Row>
void reserve_for(Database& database, std::string_view table, std::vector<Row>& rows) {
  const std::int64_t most = 4 * database.file_bytes() / std::int64_t{sizeof(Row)};
  const std::int64_t last = database.integer(fmt::format("SELECT max(id) FROM {}", table));
  rows.reserve(std::clamp<std::int64_t>(last, 0, most) + 1);
}

template <typename Row>
void read_rows(Database& database, std::string_view table, std::vector<Row>& rows) {
  check(!columns_of(database, table).empty());
  std::string sql = "SELECT id";
  const Row blank{};
  fields(blank, [&](std::string_view column, const auto&) { sql.append(", ").append(column); });
  Statement query(database, fmt::format("{} FROM {} ORDER BY id", sql, table));
  for (rows.clear(); query.step();) {
    check(query.integer(0) == std::ssize(rows));
    if (rows.size() == long_table_rows) reserve_for(database, table, rows);
    int column = 0;
    fields(rows.emplace_back(), [&]<typename Member>(std::string_view, Member& member) {
      if constexpr (std::is_same_v<Member, std::string>) {
        member = valid_utf8(query.text(++column));
      } else {
        member = number_in<Member>(query, ++column);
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

// The pid in an old file may have gone to any other process.
bool is_collector(std::int64_t pid) {
  return is_running(pid) &&
         read_small_file(fmt::format("/proc/{}/comm", pid)).starts_with("kernscope");
}

// Under LD_PRELOAD a program that dies cannot wait for its collector, so the reader does.
void await_collector(const std::function<model::Run()>& latest_run) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    const model::Run run = latest_run();
    if (run.finished || run.collector == getpid() || run.host != host_name() ||
        is_running(run.program) || !is_collector(run.collector)) {
      return;
    }
    usleep(10'000);
  }
}

model::Recording read_index(Database database) {
  // One transaction gives a consistent index. The rows that it points to never change.
  database.execute("BEGIN");
  model::Catalog catalog;
  database.allow_scans();
  catalog.run = read_run(database);
  check_length(database);
  const bool has_job = !columns_of(database, job_table).empty();
  const auto read = [&](std::string_view table, auto& rows) {
    if (has_job || table != job_table) read_rows(database, table, rows);
  };
  growing_tables(read, catalog);
  changing_tables(read, catalog);
  std::vector<model::Block> blocks;
  read("_blocks", blocks);
  check(!columns_of(database, "_events").empty());
  const std::int64_t last_row = database.integer("SELECT max(rowid) FROM _events");
  database.execute("COMMIT");

  check_catalog(catalog);
  check_blocks(catalog, blocks, last_row);
  auto events = model::reading_ahead(event_table(std::move(database), catalog), blocks);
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
  Database database = open_shared(path);
  check_format(database);
  await_collector([&] { return read_run(database); });
  return read_index(std::move(database));
}

}  // namespace kernscope::store
