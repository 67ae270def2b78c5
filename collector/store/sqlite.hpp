// A thin layer over SQLite that owns its handles and turns failures into Errors.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace kernscope::store {

class Database {
 public:
  enum class Access {
    write,    // The file exists. Never waits for a reader: pages stay in memory meanwhile.
    read,     // A recording: waits for its writer, and rolls back what a killed one left.
    foreign,  // Another tool's file: nothing is written or locked, and its schema runs no code.
  };

  /// The errors of this class and of Statement do not name the file.
  Database(const std::string& path, Access access);

  void execute(const std::string& sql);

  /// False if a reader holds the file. The transaction then stays open.
  bool try_commit();

  /// The first column of the first row; 0 if there is none.
  std::int64_t integer(std::string_view sql);

  /// A reader's queries fail once they have taken so many more of SQLite's steps, as pages that
  /// refer to each other would keep them going for ever. At first it has enough to read the file.
  void allow_steps(std::int64_t steps) { *steps_left_ = steps; }
  void allow_scans();

  /// The full path, with links resolved, as the names of journals have it.
  std::string path() const;
  std::int64_t file_bytes() const;

  sqlite3* handle() const { return handle_.get(); }

 private:
  struct Close {
    void operator()(sqlite3* handle) const;
  };

  void distrust_schema();

  std::unique_ptr<std::int64_t> steps_left_ = std::make_unique<std::int64_t>();
  std::unique_ptr<sqlite3, Close> handle_;
};

/// Parameters count from 1 and columns from 0, as in SQLite.
class Statement {
 public:
  Statement(Database& database, std::string_view sql);

  void bind(int parameter, std::int64_t value);

  /// The text must last until the statement has run.
  void bind(int parameter, std::string_view text);

  /// Moves to the next row. After the last one the statement is ready to run again.
  bool step();

  int columns() const;
  bool is_null(int column) const;
  std::int64_t integer(int column) const;

  /// The bytes of a text or blob column, until the next step.
  std::string_view text(int column) const;

  sqlite3_stmt* handle() const { return handle_.get(); }

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* handle) const;
  };
  std::unique_ptr<sqlite3_stmt, Finalize> handle_;
};

}  // namespace kernscope::store
