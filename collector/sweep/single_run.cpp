#include "sweep/single_run.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "compare/gpus.hpp"
#include "compare/named_phase.hpp"
#include "record/program.hpp"
#include "spool/text_hash.hpp"
#include "store/store.hpp"
#include "support/error.hpp"
#include "support/secrets.hpp"
#include "sweep/run_output.hpp"

namespace kernscope::sweep {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double seconds_to_end = 2;

Words recording_command(const Words& command, const std::string& folder) {
  std::string output = "--output=";
  for (const char letter : folder + "/run.kscope") output.append(letter == '%' ? 2 : 1, letter);
  Words words{record::own_path(),   "record", "--quiet", "--no-timer-audit",
              "--no-host-sampling", output,   "--"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

/// A run in a process group of its own, of which nothing outlives this object.
class Group {
 public:
  Group(Words words, RunOutput& out, RunOutput& err) : out_(out), err_(err) {
    const Descriptor in(open("/dev/null", O_RDONLY | O_CLOEXEC));
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    if ((pid_ = fork()) < 0) fail_with_errno("cannot start a run");
    setpgid(pid_, pid_);  // In both, as either may go on first.
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(in.get(), STDIN_FILENO);
    dup2(out.descriptor(), STDOUT_FILENO), dup2(err.descriptor(), STDERR_FILENO);
    inbox_.restore();
    execv(arguments.front(), arguments.data());
    _exit(127);
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  ~Group() {
    if (!has_ended() && kill(-pid_, SIGTERM) == 0) await(seconds_to_end);
    if (!has_ended()) {
      // The recorder goes last, so that it can finish its file and remove its spool.
      kill_all_but_leader();
      await(seconds_to_end);
    }
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  /// Until it ends, the time is over, or a signal tells us to stop. Returns that signal, or 0.
  int await(double seconds) {
    const Clock::time_point start = Clock::now();
    while (!has_ended() && (seconds == 0 || Clock::now() - start < Seconds(seconds))) {
      out_.copy_some(), err_.copy_some();
      const auto signal = inbox_.fetch(50);
      if (signal && would_end_us(signal->si_signo)) return signal->si_signo;
    }
    return 0;
  }

  // It is not reaped yet, so that no other process can take the number of its group.
  bool has_ended() {
    return waitid(P_PID, pid_, &ending_, WEXITED | WNOHANG | WNOWAIT) == 0 && ending_.si_pid != 0;
  }

  std::string failure() const {
    if (ending_.si_code != CLD_EXITED) return "killed by " + record::signal_name(ending_.si_status);
    return ending_.si_status != 0 ? fmt::format("exit code {}", ending_.si_status) : "";
  }

 private:
  void kill_all_but_leader() const {
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
         entry.increment(error)) {
      const auto pid =
          static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
      if (pid > 0 && pid != pid_ && getpgid(pid) == pid_) kill(pid, SIGKILL);
    }
  }

  // Under nohup a hang-up is ignored.
  static bool would_end_us(int signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    return action.sa_handler == SIG_DFL && signal != SIGCHLD && signal != SIGWINCH &&
           signal != SIGURG;
  }

  RunOutput &out_, &err_;
  record::SignalInbox inbox_;
  pid_t pid_ = 0;
  siginfo_t ending_{};
};

// A program that rejects its arguments repeats them. They are masked before the line is cut, which
// could part a secret from its name.
std::string last_line_of(const std::string& path) {
  constexpr std::streamoff bytes_read = 1 << 20;
  constexpr std::size_t bytes_shown = 200;
  std::ifstream file(path, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, std::streamoff(file.tellg()) - bytes_read));
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) last = line;
  }
  last = without_secrets(last);
  return last.substr(last.size() - std::min(last.size(), bytes_shown));
}

// From the output as it was, since two answers may differ only in what is masked.
std::string answer_in(const RunOutput& output, const std::string& text) {
  std::uint64_t hash = 0;
  output.each_line([&](std::string_view line) {
    if (line.ends_with('\n')) line.remove_suffix(1);
    if (line.find(text) == std::string_view::npos) return;
    hash = spool::text_hash(std::string(line) + std::to_string(hash));
  });
  if (hash == 0 && text.empty()) fail("it printed no answer to check");
  if (hash == 0) fail("it printed no line with \"{}\"", text);
  return fmt::format("{:016x}", hash);
}

model::Ns time_of(const analysis::Summary& summary, const std::string& phase) {
  if (!summary.complete) fail("{}", summary.notices.front().text);
  if (phase.empty() && summary.devices.empty()) fail("no GPU worked; name a range with --phase");
  model::Ns time = phase.empty() ? summary.totals.gpu_span : 0;
  if (!phase.empty()) {
    for (const std::size_t index : compare::phases_named(summary, phase)) {
      time += summary.phases[index].times.synchronized;
    }
  }
  if (time <= 0) fail("what is timed took no time");
  return time;
}

void measure(const Plan& plan, const RunOutput& out, Result& result) {
  const analysis::Summary summary = analysis::summarize(store::open(result.folder + "/run.kscope"));
  result.simulated = summary.simulated;
  result.gpu = compare::gpus_of(summary);
  result.time_ns = time_of(summary, plan.phase);
  for (const analysis::Note& note : summary.notes) {
    if (std::isfinite(note.last)) result.properties[note.name] = note.last;
  }
  if (plan.checks_answers) result.answer = answer_in(out, plan.answer_text);
}

}  // namespace

bool run_once(const Words& command, const Plan& plan, double timeout_seconds, Result& result) {
  const OutputMask mask(command, environ);
  RunOutput out(result.folder + "/stdout", mask), err(result.folder + "/stderr", mask);
  int signal = 0;
  bool has_ended = false;
  {
    Group group(recording_command(command, result.folder), out, err);
    signal = group.await(timeout_seconds);
    has_ended = group.has_ended();
    result.failure =
        has_ended ? group.failure() : fmt::format("timed out after {} s", timeout_seconds);
  }
  out.copy_rest(), err.copy_rest();
  if (signal != 0) throw Interrupted{signal};
  if (!has_ended) return false;
  if (!result.failure.empty()) {
    const std::string complaint = last_line_of(result.folder + "/stderr");
    if (!complaint.empty()) result.failure += ": " + complaint;
    return true;
  }
  try {
    measure(plan, out, result);
  } catch (const Error& error) {
    result.failure = error.what();
  }
  return true;
}

}  // namespace kernscope::sweep
