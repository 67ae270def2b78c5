#include "recording_test.hpp"

#include <unistd.h>

#include <filesystem>

#include "store/sqlite.hpp"
#include "support/error.hpp"

namespace kernscope::testing {

bool on_real_gpu() {
  const char* gpu = std::getenv("KERNSCOPE_TEST_GPU");
  return gpu != nullptr && std::string_view(gpu) == "real";
}

std::string program(std::string_view name) {
  return built_file("programs/") + std::string(name);
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

RecordingTest::RecordingTest() : environment{"KERNSCOPE_SPOOL=" + spool.path()} {
  if (!on_real_gpu()) {
    environment = environment + Words{"LD_LIBRARY_PATH=" + built_file("sim"), "KERNSCOPE_SIM",
                                      "CUDA_VISIBLE_DEVICES"};
  }
}

void RecordingTest::TearDown() {
  // A detached collector removes it a moment after the file is finished.
  for (int attempt = 0; attempt < 1000 && !std::filesystem::is_empty(spool.path()); ++attempt) {
    usleep(10'000);
  }
  EXPECT_TRUE(std::filesystem::is_empty(spool.path()));
}

Command RecordingTest::plain(const Words& arguments) const {
  return {arguments, environment, folder.path()};
}

bool RecordingTest::has(const std::string& command) const {
  return run(plain({"sh", "-c", "command -v \"$0\"", command})).exit_code == 0;
}

Command RecordingTest::kernscope(const Words& arguments) const {
  return plain(Words{built_file("bin/kernscope")} + arguments);
}

Command RecordingTest::recording(const Words& arguments) const {
  return kernscope(Words{"-o", file} + arguments);
}

Command RecordingTest::preloaded(const Words& arguments) const {
  Command command = plain(arguments);
  // LD_PRELOAD cannot hold a space, which the path of a checkout may.
  const std::string link = links.file("libkernscope_trace.so");
  if (!exists(link)) std::filesystem::create_symlink(built_file("lib/libkernscope_trace.so"), link);
  command.environment = environment + Words{"LD_PRELOAD=" + link, "KERNSCOPE_OUTPUT=" + file};
  return command;
}

Outcome RecordingTest::record(const Words& arguments) const {
  Outcome outcome = run(recording(arguments));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome;
}

Outcome RecordingTest::record_workload(const Words& arguments, const Words& options) const {
  return record(options + Words{program("workload")} + arguments);
}

std::string RecordingTest::sql(const std::string& query) const {
  store::Database database(file, store::Database::Access::write);
  database.execute("PRAGMA busy_timeout = 30000");
  std::string rows;
  bool first = true;
  for (store::Statement statement(database, query); statement.step(); first = false) {
    if (!first) rows += "; ";
    for (int column = 0; column < statement.columns(); ++column) {
      rows.append(column > 0 ? "|" : "").append(statement.text(column));
    }
  }
  return rows;
}

bool RecordingTest::eventually(const std::string& query) const {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const bool has_tables = exists(file) && sql("SELECT count(*) FROM sqlite_master") != "0";
    if (has_tables && sql(query) == "1") return true;
    usleep(30'000);
  }
  return false;
}

std::string RecordingTest::meta(const std::string& key) const {
  return sql("SELECT value FROM meta WHERE key = '" + key + "'");
}

std::string RecordingTest::kernel_counts() const {
  return sql(
      "SELECT substr(name, instr(name, '<') + 1, 1), count(*) FROM kernels GROUP BY 1 ORDER BY 1");
}

void RecordingTest::expect_sound() const {
  // A GPU's times are mapped onto the host's clock, to some tens of microseconds.
  EXPECT_EQ(sql(R"(
      WITH operations AS MATERIALIZED (
             SELECT pid, correlation, start_ns FROM kernels UNION ALL
             SELECT pid, correlation, start_ns FROM copies WHERE direction NOT LIKE 'migration%'
             UNION ALL SELECT pid, correlation, start_ns FROM memsets),
           launches AS MATERIALIZED (
             SELECT pid, correlation, min(start_ns) AS start_ns, count(*) AS accounts FROM calls
             WHERE name GLOB '*Launch*' OR name GLOB '*Mem[cs][pe]*' GROUP BY 1, 2)
      SELECT count(*) FROM operations o LEFT JOIN launches l USING (pid, correlation)
      WHERE accounts IS NOT 1 OR o.start_ns < l.start_ns - 100000)"),
            "0");
  EXPECT_EQ(meta("complete"), "1") << sql("SELECT text FROM notices");
  EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
}

}  // namespace kernscope::testing
