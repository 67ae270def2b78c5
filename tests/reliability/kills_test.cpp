// 200 kills at seeded moments, of the program, the collector or both, with and without the command.

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <list>
#include <optional>
#include <random>

#include "reliability.hpp"

namespace kernscope::testing {
namespace {

using Clock = std::chrono::steady_clock;

enum class Victim { program, collector, both };

struct Progress {
  long pid = 0, beats = 0;
};

struct Trial {
  std::string file;
  Victim victim;
  int signal;
  bool is_preloaded;
  std::chrono::microseconds delay;
  std::optional<Running> running;
  std::optional<Clock::time_point> moment;
  long collector = 0;
  bool is_done = false;

  Progress progress() const {
    Progress read;
    const std::string bytes = read_small_file(file + ".progress");
    if (bytes.size() == sizeof read) std::memcpy(&read, bytes.data(), sizeof read);
    return read;
  }
};

bool group_runs(int group) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const int pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && getpgid(pid) == group && is_running(pid)) return true;
  }
  return false;
}

class Kills : public ReliabilityTest, public ::testing::WithParamInterface<int> {
 protected:
  static constexpr int batches = 5, batch_size = 5;

  void start(Trial& trial, std::mt19937& random) {
    constexpr int signals[] = {SIGKILL, SIGKILL, SIGTERM, SIGINT, SIGABRT, SIGSEGV};
    file = trial.file = folder.file(fmt::format("{}.kscope", ++count_));
    trial.victim = static_cast<Victim>(random() % 3);
    trial.signal =
        trial.victim == Victim::program ? signals[random() % std::size(signals)] : SIGKILL;
    trial.is_preloaded = random() % 3 == 0;
    // Many are early, when the file is being made. The rest meet commits and checkpoints.
    trial.delay = std::chrono::microseconds(random() % (random() % 3 == 0 ? 20'000 : 600'000));
    const Words words = troubled({"beat", trial.file + ".progress"});
    trial.running.emplace(trial.is_preloaded ? preloaded(words) : recording(Words{"-q"} + words));
  }

  // Returns whether it has been struck.
  bool strike_if_due(Trial& trial) {
    const auto pid = static_cast<int>(trial.progress().pid);
    if (trial.is_done || pid == 0) return trial.is_done;
    if (!trial.moment) {
      file = trial.file;
      trial.collector = trial.is_preloaded ? collector_pid() : trial.running->pid();
      trial.moment = Clock::now() + trial.delay;
    }
    if (Clock::now() < *trial.moment) return false;
    if (trial.victim != Victim::program) kill(static_cast<int>(trial.collector), SIGKILL);
    kill(pid, trial.victim == Victim::collector ? SIGUSR1 : trial.signal);
    return trial.is_done = true;
  }

  void check(const Trial& trial) {
    SCOPED_TRACE(fmt::format("{}: victim {}, signal {}, preloaded {}, after {} us", trial.file,
                             static_cast<int>(trial.victim), trial.signal, trial.is_preloaded,
                             trial.delay.count()));
    file = trial.file;
    const bool survives = trial.victim == Victim::collector;
    EXPECT_THAT(report(), HasSubstr("killed"));
    ASSERT_EQ(sql("PRAGMA integrity_check"), "ok");
    const bool has_seen_signal = trial.victim == Victim::program && !trial.is_preloaded;
    EXPECT_EQ(meta("ending"), survives ? "exit code 5"
                              : has_seen_signal
                                  ? std::string("signal SIG") + sigabbrev_np(trial.signal)
                                  : "killed");
    EXPECT_EQ(sql("SELECT name, finished FROM ranges"), survives ? "whole run|1" : "whole run|0");
    EXPECT_EQ(sql("SELECT count(*) FROM notices WHERE text LIKE '%within whole run%'"),
              survives ? "0" : "1");

    // Each beat that the program had finished is there, once.
    const long beats = trial.progress().beats, marks = number("SELECT count(*) FROM marks");
    EXPECT_THAT(marks, ::testing::AnyOf(beats, beats + 1));
    EXPECT_EQ(number("SELECT count(DISTINCT payload) FROM marks"), marks);
    EXPECT_THAT(number("SELECT count(*) FROM calls WHERE name = 'cudaLaunchKernel'"),
                ::testing::AnyOf(beats, beats + 1));
    const long kernels = number("SELECT count(*) FROM kernels");
    EXPECT_EQ(number("SELECT count(DISTINCT correlation) FROM kernels"), kernels);
    if (survives) {
      EXPECT_EQ(kernels, marks);
    }
  }

 private:
  int count_ = 0;
};

TEST_P(Kills, LeaveASoundFileWithEveryHostRecord) {
  std::mt19937 random(GetParam());
  for (int batch = 0; batch < batches; ++batch) {
    std::list<Trial> trials(batch_size);
    for (Trial& trial : trials) start(trial, random);
    ASSERT_TRUE(comes_true([&] {
      bool are_struck = true;
      for (Trial& trial : trials) are_struck &= strike_if_due(trial);
      return are_struck;
    }));
    for (const Trial& trial : trials) {
      ASSERT_TRUE(ends(trial.progress().pid) && ends(trial.collector));
      EXPECT_TRUE(comes_true([&] { return !group_runs(trial.running->pid()); }));
    }
    for (const Trial& trial : trials) check(trial);
  }
}

INSTANTIATE_TEST_SUITE_P(Quick, Kills, ::testing::Values(0));
INSTANTIATE_TEST_SUITE_P(Slow, Kills, ::testing::Range(1, 8));

}  // namespace
}  // namespace kernscope::testing
