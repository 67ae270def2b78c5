// kernscope touches only the files, folders and descriptors that are its own.

#include <endian.h>
#include <fcntl.h>

#include <csignal>
#include <filesystem>

#include "reliability.hpp"

namespace kernscope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::EndsWith;

class Belongings : public ReliabilityTest {
 protected:
  Command beating() const { return recording(troubled({"beat", folder.file("progress")})); }

  int await_program() const {
    EXPECT_TRUE(eventually("SELECT count(*) > 0 FROM marks"));
    return static_cast<int>(program_pid());
  }

  // A reader's lock keeps the next commit from ending, so its journal stays.
  Descriptor hold_up_a_commit() const {
    Descriptor reader(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    struct flock shared = {
        .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = 0x40000002, .l_len = 510, .l_pid = 0};
    EXPECT_EQ(fcntl(reader.get(), F_OFD_SETLKW, &shared), 0);
    EXPECT_TRUE(comes_true([&] { return read_small_file(file + "-journal").size() > 8192; }));
    return reader;
  }

  // As a kill in the midst of a commit does: spoils the first page that the journal has saved.
  void leave_half_written() const {
    Running running(beating());
    const int pid = await_program();
    const Descriptor reader = hold_up_a_commit();
    kill(running.pid(), SIGKILL);
    ASSERT_TRUE(ends(running.pid()));
    kill(pid, SIGUSR1);
    ASSERT_TRUE(ends(pid));
    const Descriptor journal(open((file + "-journal").c_str(), O_RDONLY | O_CLOEXEC));
    const auto number_at = [&](std::int64_t offset) {
      std::uint32_t number = 0;
      read_at(journal, &number, sizeof number, offset);
      return std::int64_t{be32toh(number)};
    };
    const std::int64_t header_bytes = number_at(20), page = number_at(header_bytes);
    const std::string zeros(number_at(24), '\0');
    write_at(Descriptor(open(file.c_str(), O_WRONLY | O_CLOEXEC)), zeros.data(), zeros.size(),
             (page - 1) * std::ssize(zeros));
  }

  void expect_recovery() const {
    EXPECT_THAT(report(), HasSubstr("recovered from its spool"));
    EXPECT_EQ(meta("ending"), "exit code 5");
    EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
    EXPECT_EQ(sql("SELECT count(*) FROM kernels"), sql("SELECT max(payload) + 1 FROM marks"));
  }

  Outcome shell(const std::string& script) const {
    return run(plain({"bash", "-c", script, built_file("bin/kernscope")}));
  }
};

TEST_F(Belongings, ARunLeavesAloneAnotherThatHasTakenItsName) {
  for (const bool is_forced : {false, true}) {
    Running first(beating());
    const int pid = await_program();
    if (!is_forced) fs::remove(file);
    run(recording(Words{"--force"} + troubled({"plain"})));
    const std::string second = read_small_file(file);
    kill(pid, SIGSEGV);
    const Outcome outcome = first.wait();
    EXPECT_EQ(outcome.signal, SIGSEGV);
    EXPECT_EQ(outcome.err,
              "kernscope: " + file +
                  " was removed or replaced during the run, so this run is not saved\n");
    EXPECT_TRUE(read_small_file(file) == second);
    EXPECT_EQ(meta("ending"), "exit code 5");
    EXPECT_EQ(kernel_counts(), "0|3");
    fs::remove(file);
  }
}

TEST_F(Belongings, ARenamedRecordingGoesOnBeingWritten) {
  for (const bool is_in_commit : {false, true}) {
    Running running(beating());
    const int pid = await_program();
    const std::string first_name = file;
    {
      const Descriptor reader = is_in_commit ? hold_up_a_commit() : Descriptor();
      fs::rename(first_name, file = first_name + ".moved");
      run(kernscope(Words{"-o", first_name} + troubled({"plain"})));
    }
    const std::string other = read_small_file(first_name);
    EXPECT_TRUE(
        eventually("SELECT count(*) > " + sql("SELECT count(*) FROM marks") + " FROM marks"));
    kill(pid, SIGUSR1);
    EXPECT_THAT(running.wait().err, EndsWith("Saved " + file + "\n"));
    EXPECT_EQ(meta("complete"), "1");
    EXPECT_EQ(sql("PRAGMA integrity_check"), "ok");
    EXPECT_EQ(sql("SELECT count(*) FROM kernels"), sql("SELECT max(payload) + 1 FROM marks"));
    EXPECT_TRUE(read_small_file(first_name) == other);
    EXPECT_FALSE(fs::exists(first_name + "-journal") || fs::exists(file + "-journal"));
    fs::remove(file);
  }
}

TEST_F(Belongings, ARenamedRecordingIsRecovered) {
  fs::create_directory(folder.file("elsewhere"));
  const std::string first_name = file;
  for (const bool is_renamed_first : {true, false}) {
    file = first_name;
    Running running(beating());
    const int pid = await_program();
    if (is_renamed_first) {
      fs::rename(first_name, file = folder.file("elsewhere/moved.kscope"));
      // A checkpoint has followed the first of these commits once the second is there.
      for (int commit = 0; commit < 3; ++commit) {
        const std::string marks = sql("SELECT count(*) FROM marks");
        ASSERT_TRUE(eventually("SELECT count(*) > " + marks + " FROM marks"));
      }
    }
    {
      const Descriptor reader = hold_up_a_commit();
      kill(running.pid(), SIGKILL);
      ASSERT_TRUE(ends(running.pid()));
    }
    if (!is_renamed_first) fs::rename(first_name, file = folder.file("moved.kscope"));
    kill(pid, SIGUSR1);
    ASSERT_TRUE(ends(pid));
    expect_recovery();
    EXPECT_FALSE(fs::exists(first_name) || fs::exists(first_name + "-journal"));
  }
}

TEST_F(Belongings, AHalfWrittenRecordingIsRecoveredUnderANewName) {
  const std::string first_name = file;
  for (const bool is_journal_renamed : {false, true}) {
    file = first_name;
    leave_half_written();
    fs::rename(first_name, file = folder.file("moved.kscope"));
    if (is_journal_renamed) fs::rename(first_name + "-journal", file + "-journal");
    expect_recovery();
    EXPECT_FALSE(fs::exists(first_name + "-journal") || fs::exists(file + "-journal"));
  }
}

TEST_F(Belongings, TheJournalOfAHalfWrittenRecordingWaitsForItsReturnButNotForGood) {
  fs::create_directory(folder.file("elsewhere"));
  const std::string moved = folder.file("elsewhere/moved.kscope");
  leave_half_written();
  fs::rename(file, moved);
  EXPECT_THAT(run(kernscope({"report", moved})).err, HasSubstr("move it back"));
  fs::rename(moved, file);
  expect_recovery();

  fs::remove(file);
  leave_half_written();
  fs::remove(file);
  for (int attempt = 0; attempt < 10; ++attempt) run(kernscope({"report", file}));
  EXPECT_TRUE(fs::is_empty(spool.path()));
  EXPECT_FALSE(fs::exists(file + "-journal"));
}

TEST_F(Belongings, AKilledRunsJournalIsNotRolledIntoAnotherFile) {
  const std::string good = folder.file("good.kscope");
  run(kernscope(Words{"-o", good} + troubled({"plain"})));
  for (const char* put :
       {"cp good.kscope spare && mv spare out.kscope", "cp good.kscope out.kscope"}) {
    Running running(beating());
    const int pid = await_program();
    {
      const Descriptor reader = hold_up_a_commit();
      kill(-running.pid(), SIGKILL);
      running.wait();
    }
    ASSERT_TRUE(ends(pid));
    ASSERT_EQ(shell(put).exit_code, 0);
    EXPECT_TRUE(comes_true([&] {
      run(kernscope({"report", good}));
      return fs::is_empty(spool.path());
    }));
    EXPECT_FALSE(fs::exists(file + "-journal")) << put;
    report();
    EXPECT_TRUE(read_small_file(file) == read_small_file(good)) << put;
    fs::remove(file);
  }
}

TEST_F(Belongings, OnlyWhatKernscopeHasMadeIsRemovedAsASpool) {
  environment.push_back("TMPDIR=" + links.path());
  const Words kept = {"kernscope-spool-mine/session", "kernscope-spool-backup/p-notes",
                      "kernscope-spool-aB3dE6/notes"};
  for (const std::string& name : kept) {
    const fs::path parent = fs::path(links.file(name)).parent_path();
    fs::create_directory(parent);
    links.write(name, "text");
    if (name == kept.back()) {
      links.write("kernscope-spool-aB3dE6/made-by-kernscope", "");
      links.write("kernscope-spool-aB3dE6/checkpoint", "");
    }
    fs::last_write_time(parent, std::chrono::file_clock::now() - std::chrono::minutes(1));
  }
  environment.push_back("KERNSCOPE_SPOOL=" + links.file("kernscope-spool-mine"));
  record({"true"});
  for (const std::string& name : kept) EXPECT_EQ(read_small_file(links.file(name)), "text") << name;
  EXPECT_FALSE(fs::exists(links.file("kernscope-spool-aB3dE6/checkpoint")));
}

TEST_F(Belongings, APipeClosesWhenTheProgramClosesIt) {
  // The program ends well only if the reader has seen the end of the pipe by then.
  const Outcome outcome = shell(R"(mkfifo pipe; (cat pipe; touch closed) &
    exec "$0" -q -o out.kscope sh -c 'echo last >&7; exec 7>&-
      for _ in $(seq 400); do test -e closed && exit 0; sleep 0.05; done; exit 1' 7>pipe)");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "last\n");
}

TEST_F(Belongings, TheReportStillReachesAnInheritedDescriptor) {
  for (const char* script : {R"("$0" -f --log-file /dev/fd/7 true 7>&1 >/dev/null | cat)",
                             R"("$0" -f --log-file >(cat) true | cat)"}) {
    EXPECT_THAT(shell(script).out, HasSubstr("No GPU work")) << script;
  }
}

}  // namespace
}  // namespace kernscope::testing
