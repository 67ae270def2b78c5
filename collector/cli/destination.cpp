#include "cli/destination.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/terminal.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

namespace kernscope::cli {
namespace {

constexpr int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

std::string draft, journal;  // Changed only while the handler is not installed.

void remove_draft_and_end(int number) {
  unlink(draft.c_str());
  unlink(journal.c_str());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void replace_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : ending_signals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == from) std::signal(number, to);
  }
}

void write_through(int descriptor, const std::string& name, const Writing& write) {
  report::Output out(report::descriptor_sink(descriptor, name));
  write(out, screen_of(descriptor));
  out.flush();
}

}  // namespace

GuardedFile::GuardedFile(const std::string& path, Overwrite overwrite)
    : OutputFile(path, overwrite) {
  if (draft_path() == path) return;
  draft = draft_path();
  journal = draft + "-journal";
  replace_handlers(SIG_DFL, remove_draft_and_end);
}

GuardedFile::~GuardedFile() {
  replace_handlers(remove_draft_and_end, SIG_DFL);
}

void write_to(int descriptor, const Writing& write) {
  write_through(descriptor, descriptor == STDOUT_FILENO ? "standard output" : "standard error",
                write);
}

void print_before_exit_code(const Writing& write) {
  try {
    write_to(STDOUT_FILENO, write);
  } catch (const report::ClosedPipe&) {
    return;
  }
}

void write_to(OutputFile& file, const Writing& write) {
  // A draft is empty, and a /dev/stdout that leads to a file must keep what it holds.
  const Descriptor descriptor(open(file.draft_path().c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!descriptor) fail_with_errno(file.path());
  write_through(descriptor.get(), file.path(), write);
  // A network file system may report a full disk no sooner than at a close.
  if (close(dup(descriptor.get())) != 0) fail_with_errno(file.path() + ": cannot write");
  file.publish();
}

}  // namespace kernscope::cli
