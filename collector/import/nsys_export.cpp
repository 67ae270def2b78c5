#include "import/nsys_export.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/error.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

constexpr int not_found_status = 127;

std::string shell_word(const std::string& path) {
  std::string word = path.starts_with('-') ? "'./" : "'";
  for (const char letter : path) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.substr(text.find_last_of("\r\n") + 1, 200);
}

[[noreturn]] void become_nsys(const std::string& report, const std::string& database,
                              const std::string& log, const ScratchFolder& folder) {
  // If kernscope is killed, nsys stops, and only then is the folder removed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(folder.lifeline().get(), F_SETFD, 0);
  dup2(open("/dev/null", O_RDWR | O_CLOEXEC), STDIN_FILENO);
  dup2(STDIN_FILENO, STDOUT_FILENO);
  dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
  execlp("nsys", "nsys", "export", "--type", "sqlite", "--output", database.c_str(), report.c_str(),
         nullptr);
  _exit(not_found_status);
}

}  // namespace

std::string export_with_nsys(const std::string& report, const std::string& shown_name,
                             const ScratchFolder& folder) {
  std::string database = folder.file("report.sqlite");
  const std::string log = folder.file("log");
  const int child = fork();
  if (child < 0) fail_with_errno("cannot start nsys");
  if (child == 0) become_nsys(report, database, log, folder);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0 && access(database.c_str(), R_OK) == 0) return database;

  const std::string complaint = last_line(read_small_file(log));
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found_status && complaint.empty()) {
    fail(
        "only nsys reads this format, and it is not on PATH; convert the file with: "
        "nsys export --type sqlite {}",
        printable(shell_word(shown_name)));
  }
  fail("nsys could not convert it: {}",
       complaint.empty() ? "no reason given" : printable(complaint));
}

}  // namespace kernscope::import
