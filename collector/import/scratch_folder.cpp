#include "import/scratch_folder.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "support/error.hpp"

namespace kernscope::import {
namespace {

void remove_folder(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

[[noreturn]] void remove_when_orphaned(const std::string& path, const Descriptor& watched) {
  setsid();  // Out of reach of Ctrl-C, and of a kill aimed at the whole group.
  char byte = 0;
  while (read(watched.get(), &byte, 1) < 0 && errno == EINTR) {
  }
  remove_folder(path);
  _exit(0);
}

}  // namespace

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::absolute(temporary_folder() + "/kernscope-XXXXXX")) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("cannot create a pipe");
  const Descriptor watched(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  if (mkdtemp(path_.data()) == nullptr) {
    fail_with_errno("cannot create a temporary folder in " + temporary_folder());
  }
  janitor_ = fork();
  if (janitor_ == 0) {
    close(lifeline_.get());
    remove_when_orphaned(path_, watched);
  }
}

ScratchFolder::~ScratchFolder() {
  remove_folder(path_);
  if (janitor_ < 0) return;
  kill(janitor_, SIGKILL);
  waitpid(janitor_, nullptr, 0);
}

}  // namespace kernscope::import
