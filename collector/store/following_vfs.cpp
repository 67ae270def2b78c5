#include "store/following_vfs.hpp"

#include <sqlite3.h>

#include <map>
#include <mutex>
#include <optional>

#include "support/held_file.hpp"

namespace kernscope::store {
namespace {

// Stands in for the methods of an open database.
struct Followed : sqlite3_io_methods {
  const sqlite3_io_methods* plain = nullptr;
  const char* journal_name = nullptr;
  HeldFile file;
  std::string journal_path;  // SQLite refers to this text while the journal is open.
  std::optional<HeldFile> journal;

  std::string place_for_journal() const {
    const std::string path = file.path();
    return path.empty() ? "" : path + "-journal";
  }
};

// By the address of the journal's name, which each connection has once.
struct Registry {
  std::mutex mutex;
  std::map<const char*, Followed> files;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

Followed* owner_of(const char* journal_name) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().files.find(journal_name);
  return found == registry().files.end() ? nullptr : &found->second;
}

struct Vfs : sqlite3_vfs {
  Vfs(const char* name, const char* plain_name);
  sqlite3_vfs* plain;
};

sqlite3_vfs* plain_of(sqlite3_vfs* vfs) {
  return static_cast<Vfs*>(vfs)->plain;
}

int control_file(sqlite3_file* file, int request, void* argument) {
  const auto& followed = *static_cast<const Followed*>(file->pMethods);
  if (request != SQLITE_FCNTL_HAS_MOVED) {
    return followed.plain->xFileControl(file, request, argument);
  }
  *static_cast<int*>(argument) = followed.file.path().empty() ? 1 : 0;
  return SQLITE_OK;
}

int close_file(sqlite3_file* file) {
  const auto& followed = *static_cast<const Followed*>(file->pMethods);
  const char* key = followed.journal_name;
  const int result = followed.plain->xClose(file);
  const std::lock_guard lock(registry().mutex);
  registry().files.erase(key);
  return result;
}

void follow(sqlite3_file* file, const char* name) {
  const char* key = sqlite3_filename_journal(name);
  const std::lock_guard lock(registry().mutex);
  Followed& followed = registry().files[key];
  static_cast<sqlite3_io_methods&>(followed) = *file->pMethods;
  followed.xFileControl = control_file;
  followed.xClose = close_file;
  followed.journal_name = key;
  followed.file = HeldFile(name);
  followed.plain = std::exchange(file->pMethods, &followed);
}

int open_file(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* granted) {
  Followed* owner = owner_of(name);
  if (owner != nullptr) {
    owner->journal_path = owner->place_for_journal();
    if (owner->journal_path.empty()) return SQLITE_READONLY_DBMOVED;
    name = owner->journal_path.c_str();
  }
  const int result = plain_of(vfs)->xOpen(plain_of(vfs), name, file, flags, granted);
  if (result != SQLITE_OK) return result;
  if (owner != nullptr) owner->journal.emplace(name);
  if ((flags & SQLITE_OPEN_MAIN_DB) != 0 && name != nullptr) follow(file, name);
  return SQLITE_OK;
}

int delete_file(sqlite3_vfs* vfs, const char* name, int sync) {
  Followed* owner = owner_of(name);
  if (owner == nullptr) return plain_of(vfs)->xDelete(plain_of(vfs), name, sync);
  const std::string path = owner->journal ? owner->journal->path() : owner->place_for_journal();
  owner->journal.reset();
  const int result = plain_of(vfs)->xDelete(plain_of(vfs), path.c_str(), sync);
  return result == SQLITE_IOERR_DELETE_NOENT ? SQLITE_OK : result;
}

int access_file(sqlite3_vfs* vfs, const char* name, int flags, int* answer) {
  const Followed* owner = owner_of(name);
  const std::string path = owner != nullptr ? owner->place_for_journal() : name;
  return plain_of(vfs)->xAccess(plain_of(vfs), path.c_str(), flags, answer);
}

Vfs::Vfs(const char* name, const char* plain_name)
    : sqlite3_vfs(*sqlite3_vfs_find(plain_name)), plain(sqlite3_vfs_find(plain_name)) {
  zName = name;
  xOpen = open_file;
  xDelete = delete_file;
  xAccess = access_file;
  sqlite3_vfs_register(this, 0);
}

}  // namespace

const char* following_vfs(bool with_locks) {
  static Vfs locking("following", "unix"), lockless("following-none", "unix-none");
  return (with_locks ? locking : lockless).zName;
}

}  // namespace kernscope::store
