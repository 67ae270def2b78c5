// Changed bytes in a database would mostly try SQLite. So here an input is a list of changes to the
// cells of a sound one.
#include <fmt/format.h>

#include "store/sqlite.hpp"
#include "store/store.hpp"
#include "store/untrusted.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "targets/targets.hpp"
#include "testing/files.hpp"

namespace kernscope::fuzz {
namespace {

using store::Database;

enum class How : std::uint8_t { set, set_all, add, borrow, text, null, patch, remove, count };

struct Change {
  std::uint8_t table, column;
  How how;
  std::uint8_t place;  // In a text or a blob.
  std::uint16_t row, number;
};

struct Table {
  std::string name;
  std::vector<std::string> columns;
  std::int64_t rows;
};

struct Original {
  std::string bytes;
  std::vector<Table> tables;
};

Original original_after(std::string_view bytes, const std::string& sql) {
  const std::string path = scratch_file("original", bytes);
  Database database(path, Database::Access::write);
  database.execute(sql);
  Original original{read_small_file(path)};
  store::Statement names(database, "SELECT name FROM sqlite_master WHERE type = 'table'");
  while (names.step()) {
    const std::string name(names.text(0));
    const std::int64_t rows = database.integer("SELECT count(*) FROM " + name);
    if (rows > 0) original.tables.push_back({name, store::columns_of(database, name), rows});
  }
  return original;
}

std::string sql_for(const Change& change, const Table& table) {
  const std::string column = '"' + table.columns[change.column % table.columns.size()] + '"';
  const auto of_row = [&](const std::string& what, std::int64_t row) {
    return fmt::format("(SELECT {} FROM {} LIMIT 1 OFFSET {})", what, table.name, row % table.rows);
  };
  const std::string where = " WHERE rowid = " + of_row("rowid", change.row);
  const auto set = [&](const auto& value) {
    return fmt::format("UPDATE OR IGNORE {} SET {} = {}", table.name, column, value);
  };
  const std::int64_t number = telling_number(change.number);
  switch (static_cast<How>(static_cast<int>(change.how) % static_cast<int>(How::count))) {
    case How::set: return set(number) + where;
    case How::set_all: return set(number);
    case How::add: return set(fmt::format("{} + {}", column, number)) + where;
    case How::borrow: return set(of_row(column, change.number)) + where;
    case How::text: return set(fmt::format("'{}'", std::string(change.place, '<'))) + where;
    case How::null: return set("NULL") + where;
    case How::patch:
      return set(fmt::format("substr({0}, 1, {1}) || x'{2:04x}' || substr({0}, {1} + 3)", column,
                             change.place, change.number)) +
             where;
    default: return "DELETE FROM " + table.name + where;
  }
}

bool accepts_changed(const Original& original, std::string_view changes) {
  const std::string path = scratch_file("changed", original.bytes);
  std::string sql = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;";
  for (int count = 0; count < 16 && !changes.empty(); ++count) {
    const auto change = take<Change>(changes);
    sql += sql_for(change, original.tables[change.table % original.tables.size()]) + ';';
  }
  try {
    Database(path, Database::Access::write).execute(sql + "COMMIT");
  } catch (const Error&) {
    return false;  // A key must be an integer.
  }
  return accepts_file(path);
}

// Changes that change nothing, one for each table.
std::vector<std::string> seeds_for(const Original& original) {
  std::vector<std::string> seeds;
  seeds.reserve(original.tables.size());
  while (seeds.size() < original.tables.size()) {
    seeds.push_back(bytes_of(Change{static_cast<std::uint8_t>(seeds.size()), 1, How::borrow}));
  }
  return seeds;
}

Target target_for(std::string name, const Original& (*original)()) {
  return {std::move(name),
          [=](std::string_view input) { return accepts_changed(original(), input); },
          [=] { return seeds_for(original()); }};
}

// The first few events of each block, which keeps a run of the fuzzer short.
std::string shortened_fixture() {
  const model::Recording whole = store::open(newest_fixture());
  const std::string path = scratch_file("shortened", "");
  store::Writer writer(path);
  std::vector<model::Event> events;
  for (const model::Block& block : whole.blocks()) {
    whole.source().read(block, 0, std::min<std::int64_t>(block.count, 3), events);
    writer.append(whole.catalog(), events);
  }
  writer.commit(whole.catalog());
  return read_small_file(path);
}

Original foreign(const std::string& name) {
  return original_after("", read_small_file(testing::source_file("tests/bad_input/" + name)));
}

}  // namespace

// Without its checksums, as they would stop almost every change from going further.
Target recording_target() {
  return target_for("recording", []() -> const Original& {
    static const Original original = original_after(shortened_fixture(), "DELETE FROM _checksums");
    return original;
  });
}

Target nsys_target() {
  return target_for("nsys", []() -> const Original& {
    static const Original original = foreign("nsys.sql");
    return original;
  });
}

Target nvprof_target() {
  return target_for("nvprof", []() -> const Original& {
    static const Original original = foreign("nvprof.sql");
    return original;
  });
}

}  // namespace kernscope::fuzz
