#include "store/sqlite.hpp"

#include <sqlite3.h>

#include "store/following_vfs.hpp"
#include "support/error.hpp"
#include "support/file_system.hpp"

namespace kernscope::store {
namespace {

constexpr int lock_timeout_ms = 30'000;
constexpr int steps_per_check = 1000;

[[noreturn]] void fail_with_message(sqlite3* database) {
  const int code = sqlite3_errcode(database);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) fail("the file is damaged or cut short");
  if (code == SQLITE_INTERRUPT) fail("the file is damaged: reading its tables does not end");
  if (sqlite3_extended_errcode(database) == SQLITE_READONLY_ROLLBACK) {
    fail("its writer was killed in mid-write; copy it and its -journal file to a writable folder");
  }
  const int cause = sqlite3_system_errno(database);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    fail("{}", std::strerror(cause));
  }
  fail("{}", sqlite3_errmsg(database));
}

// As a URI, no file name can be taken for an option or for ":memory:".
std::string file_uri(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "file:./";
  for (const char letter : path) {
    const bool special = letter == '%' || letter == '?' || letter == '#';
    uri += special ? fmt::format("%{:02x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return uri;
}

}  // namespace

void Database::Close::operator()(sqlite3* handle) const {
  sqlite3_close_v2(handle);
}

Database::Database(const std::string& path, Access access) {
  // Counting allocations takes a lock each time.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const bool foreign = access == Access::foreign;
  const bool with_locks = foreign || !refuses_locks(path);
  const char* vfs = access == Access::write ? following_vfs(with_locks)
                    : with_locks            ? nullptr
                                            : "unix-none";
  const char* options = foreign ? "?immutable=1" : "";
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2((file_uri(path) + options).c_str(), &opened,
                                     (foreign ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                                         SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                                     vfs);
  handle_.reset(opened);
  if (result != SQLITE_OK) fail_with_message(opened);
  if (access == Access::write) return;
  sqlite3_busy_timeout(opened, lock_timeout_ms);
  distrust_schema();
  allow_scans();
}

void Database::distrust_schema() {
  // A view or a virtual table in place of a table could run without end.
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_drop_modules(handle(), nullptr);
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  const auto is_spent = [](void* steps_left) -> int {
    return (*static_cast<std::int64_t*>(steps_left) -= steps_per_check) < 0;
  };
  sqlite3_progress_handler(handle(), steps_per_check, is_spent, steps_left_.get());
  execute("PRAGMA query_only = ON");
}

void Database::allow_scans() {
  // A sound file takes a few steps for each cell.
  allow_steps(1'000'000 + 20 * file_bytes());
}

std::string Database::path() const {
  return sqlite3_db_filename(handle(), "main");
}

std::int64_t Database::file_bytes() const {
  sqlite3_file* file = nullptr;
  sqlite3_int64 bytes = 0;
  sqlite3_file_control(handle(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
  file->pMethods->xFileSize(file, &bytes);
  return bytes;
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    fail_with_message(handle());
  }
}

bool Database::try_commit() {
  const int result = sqlite3_exec(handle(), "COMMIT", nullptr, nullptr, nullptr);
  if (result != SQLITE_OK && result != SQLITE_BUSY) fail_with_message(handle());
  return result == SQLITE_OK;
}

std::int64_t Database::integer(std::string_view sql) {
  Statement query(*this, sql);
  return query.step() ? query.integer(0) : 0;
}

void Statement::Finalize::operator()(sqlite3_stmt* handle) const {
  sqlite3_finalize(handle);
}

Statement::Statement(Database& database, std::string_view sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()), &prepared,
                         nullptr) != SQLITE_OK) {
    fail_with_message(database.handle());
  }
  handle_.reset(prepared);
}

void Statement::bind(int parameter, std::int64_t value) {
  sqlite3_bind_int64(handle(), parameter, value);
}

void Statement::bind(int parameter, std::string_view text) {
  sqlite3_bind_text64(handle(), parameter, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_STATIC, SQLITE_UTF8);
}

bool Statement::step() {
  const int result = sqlite3_step(handle());
  if (result == SQLITE_ROW) return true;
  sqlite3_reset(handle());
  if (result != SQLITE_DONE) fail_with_message(sqlite3_db_handle(handle()));
  return false;
}

int Statement::columns() const {
  return sqlite3_column_count(handle());
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(handle(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(handle(), column);
}

std::string_view Statement::text(int column) const {
  const void* bytes = sqlite3_column_blob(handle(), column);
  return {static_cast<const char*>(bytes),
          static_cast<std::size_t>(sqlite3_column_bytes(handle(), column))};
}

}  // namespace kernscope::store
