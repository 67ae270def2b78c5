#include "store/untrusted.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope::store {
namespace {

constexpr std::string_view journal_magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
constexpr std::size_t max_default_bytes = 100;

// Up to 8 bytes of a file; a negative offset counts from its end.
std::string bytes_of(const std::string& path, std::int64_t offset) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return "";
  if (!S_ISREG(status.st_mode)) fail("{} is in the way; remove it", path);
  char bytes[8];
  const ssize_t count =
      pread(file.get(), bytes, sizeof bytes, offset < 0 ? status.st_size + offset : offset);
  return {bytes, count > 0 ? static_cast<std::size_t>(count) : 0};
}

bool has_log(const std::string& path) {
  return !bytes_of(path + "-wal", 0).empty();
}

bool is_in_log_mode(const std::string& path) {
  constexpr std::int64_t read_version_offset = 19;
  return bytes_of(path, read_version_offset).starts_with('\2');
}

}  // namespace

Database open_foreign(const std::string& path) {
  Database database(path, Database::Access::foreign);
  if (has_log(database.path())) {
    fail(
        "part of this database is still in its -wal file; close the program that has it open, or "
        "run `PRAGMA wal_checkpoint(TRUNCATE)` on it in sqlite3");
  }
  if (bytes_of(database.path() + "-journal", 0) == journal_magic) {
    fail("this database is half written, as its -journal file shows; make it again");
  }
  check_length(database);
  return database;
}

Database open_shared(const std::string& path) {
  // Opening reads nothing yet.
  Database database(path, Database::Access::read);
  // kernscope writes no log, and SQLite would move one into the file.
  if (has_log(database.path()) || is_in_log_mode(path)) return open_foreign(path);
  // Such a journal names another file, which SQLite would delete after the rollback.
  if (bytes_of(database.path() + "-journal", -std::ssize(journal_magic)) == journal_magic) {
    fail("the -journal file beside it is not kernscope's; remove that");
  }
  return database;
}

void check_length(Database& database) {
  const std::int64_t pages = database.integer("PRAGMA page_count");
  if (database.file_bytes() < pages * database.integer("PRAGMA page_size")) {
    fail("the file is damaged or cut short");
  }
}

std::vector<std::string> columns_of(Database& database, std::string_view table) {
  // Even to list the columns of a view would expand it.
  Statement computed(database,
                     "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE AND "
                     "(type LIKE 'view' OR type LIKE 'table' AND sql NOT LIKE 'CREATE TABLE %')");
  computed.bind(1, table);
  if (computed.step()) fail("its {} is a view or a virtual table, and not stored rows", table);

  enum Field : std::uint8_t { name = 1, default_value = 4, hidden = 6 };
  Statement query(database, fmt::format("PRAGMA table_xinfo({})", table));
  std::vector<std::string> names;
  while (query.step()) {
    names.emplace_back(query.text(name));
    if (query.integer(hidden) != 0 || query.text(default_value).size() > max_default_bytes) {
      fail("its table {} computes the column {:.40}, and does not store it", table, names.back());
    }
  }
  return names;
}

}  // namespace kernscope::store
