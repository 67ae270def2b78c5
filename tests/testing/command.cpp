#include "testing/command.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "support/error.hpp"

namespace kernscope::testing {
namespace {

std::string contents(const Descriptor& file) {
  return read_small_file("/proc/self/fd/" + std::to_string(file.get()));
}

[[noreturn]] void become(Command command) {
  for (std::string& setting : command.environment) {
    setting.find('=') == std::string::npos ? unsetenv(setting.c_str()) : putenv(setting.data());
  }
  std::vector<char*> arguments;
  for (std::string& argument : command.arguments) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  // A test runner in the background ignores these, and its children would inherit that.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGQUIT, SIG_DFL);
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
    execvp(arguments[0], arguments.data());
  }
  std::perror(arguments[0]);
  _exit(127);
}

}  // namespace

Running::Running(const Command& command) {
  const Descriptor input = unnamed_file();
  write_at(input, command.input.data(), command.input.size(), 0);
  pid_ = fork();
  if (pid_ < 0) fail_with_errno("fork");
  setpgid(pid_, pid_);
  if (pid_ > 0) return;
  dup2(input.get(), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  become(command);
}

Running::~Running() {
  if (pid_ <= 0) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Running::await_output(const std::string& text) const {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if ((contents(out_) + contents(err_)).find(text) != std::string::npos) return true;
    usleep(5000);
  }
  return false;
}

Outcome Running::wait() {
  int status = 0;
  rusage usage{};
  if (wait4(std::exchange(pid_, 0), &status, 0, &usage) < 0) fail_with_errno("wait");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          contents(out_), contents(err_), usage.ru_maxrss};
}

}  // namespace kernscope::testing
