#include "record/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "record/record.hpp"
#include "spool/layout.hpp"

namespace kernscope::record {
namespace {

void add_to_list(const char* variable, const std::string& item) {
  const char* list = std::getenv(variable);
  const bool has_list = list != nullptr && *list != '\0';
  setenv(variable, (has_list ? std::string(list) + ":" + item : item).c_str(), 1);
}

void set_variables(const std::string& library, const std::string& spool_folder) {
  setenv(spool::session_variable, spool_folder.c_str(), 1);
  unsetenv(spool::root_variable);
  for (const char* variable : spool::injection_variables) setenv(variable, library.c_str(), 1);

  // The preload sees clock reads and endings. Spaces separate its entries, but not the search
  // path's.
  if (library.find_first_of(" :") == std::string::npos) {
    add_to_list("LD_PRELOAD", library);
  } else if (library.find_first_of(":;") == std::string::npos) {
    add_to_list("LD_LIBRARY_PATH", library.substr(0, library.rfind('/')));
    add_to_list("LD_PRELOAD", spool::library_name);
  }
  add_to_list("ASAN_OPTIONS", spool::asan_behind_preload);
}

std::vector<char*> pointers_to(std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  return arguments;
}

[[noreturn]] void fail_to_start(const std::string& program, int cause) {
  if (cause != ENOENT) throw StartError(program + ": " + std::strerror(cause), 126);
  const bool exists = access(program.c_str(), F_OK) == 0;
  const bool searched = program.find('/') == std::string::npos;
  throw StartError(program + (!exists    ? ": no such program"
                              : searched ? ": not in PATH; write ./" + program + " for the one here"
                                         : ": its interpreter or loader is missing"),
                   127);
}

}  // namespace

std::string own_path() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::string trace_library_path() {
  std::string library =
      std::filesystem::path(own_path()).parent_path().parent_path() / "lib" / spool::library_name;
  if (access(library.c_str(), R_OK) != 0) fail_with_errno("cannot record without " + library);
  return library;
}

pid_t start_program(std::vector<std::string> command, const std::string& library,
                    const Session& session, const SignalInbox& inbox) {
  const std::vector<char*> arguments = pointers_to(command);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("cannot start " + command.front());
  const Descriptor failure_in(ends[0]);
  Descriptor failure_out(ends[1]);
  const pid_t pid = fork();
  if (pid < 0) fail_with_errno("cannot start " + command.front());
  if (pid == 0) {
    session.shared().program = getpid();
    set_variables(library, session.folder());
    inbox.restore();
    execvp(arguments.front(), arguments.data());
    _exit(write(failure_out.get(), &errno, sizeof errno) < 0 ? 126 : 127);
  }

  failure_out = Descriptor();
  int cause = 0;
  if (TEMP_FAILURE_RETRY(read(failure_in.get(), &cause, sizeof cause)) <= 0) return pid;
  waitpid(pid, nullptr, 0);
  fail_to_start(command.front(), cause);
}

void become_program(std::vector<std::string> command) {
  execvp(command.front().c_str(), pointers_to(command).data());
  fail_to_start(command.front(), errno);
}

void release_standard_streams(bool keep_output) {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  dup2(nothing.get(), STDIN_FILENO);
  if (!keep_output) dup2(nothing.get(), STDOUT_FILENO);
}

}  // namespace kernscope::record
