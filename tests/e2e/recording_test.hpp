// The fixture of the end-to-end tests: the real command and library, on ordinary programs. They run
// on the simulated GPU, or on this machine's own if KERNSCOPE_TEST_GPU=real.
#pragma once

#include <gmock/gmock.h>

#include "testing/command.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

bool on_real_gpu();

#define SKIP_ON_REAL_GPU() \
  if (on_real_gpu()) GTEST_SKIP() << "needs a fault that only the simulated GPU can stage"

std::string program(std::string_view name);
Words operator+(Words first, const Words& second);

class RecordingTest : public ::testing::Test {
 protected:
  RecordingTest();

  /// No ending may leave a spool behind.
  void TearDown() override;

  /// Any command, in the test's folder and environment.
  Command plain(const Words& arguments) const;

  /// Whether the command is on the PATH.
  bool has(const std::string& command) const;

  Command kernscope(const Words& arguments) const;
  Command recording(const Words& arguments) const;
  Command preloaded(const Words& arguments) const;

  /// Records into `file`, and expects exit code 0.
  Outcome record(const Words& arguments) const;
  Outcome record_workload(const Words& arguments, const Words& options = {}) const;

  /// The rows as the sqlite3 shell prints them, but joined by "; ".
  std::string sql(const std::string& query) const;
  long number(const std::string& query) const { return std::stol(sql(query)); }

  /// Whether the query, on a file that is being written, gives 1 within 30 seconds.
  bool eventually(const std::string& query) const;

  std::string meta(const std::string& key) const;
  std::string notices() const { return sql("SELECT name FROM notices ORDER BY 1"); }
  std::string kernel_counts() const;

  /// Each operation has exactly one call, which began before it, and nothing is missing.
  void expect_sound() const;

  void simulate(const std::string& faults) { environment.push_back("KERNSCOPE_SIM=" + faults); }

  TemporaryFolder folder, spool, links;
  std::string file = folder.file("out.kscope");
  Words environment;
};

}  // namespace kernscope::testing
