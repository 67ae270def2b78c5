#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <new>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/terminal.hpp"
#include "record/recovery.hpp"

namespace kernscope::cli {
namespace {

constexpr int exit_failure = 1, exit_usage = 2;

// These would kill the process in a write; with a handler the write fails, and says why. A program
// that is started inherits an ignored signal, but not a handler.
void survive_failed_writes() {
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(number, [](int) {}) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

// Blocks of events come and go all the time. By default each would be given back to the system,
// and the next paged in anew.
void keep_freed_blocks() {
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

// Not where the answer is awaited at once: help, completion, the doctor's probe and a notebook.
bool recovers_first(Command command) {
  return command != Command::print && command != Command::probe && command != Command::cells;
}

int run(const Arguments& arguments) {
  if (recovers_first(arguments.command)) record::recover_orphaned_spools(say);
  switch (arguments.command) {
    case Command::record: return run_record(arguments);
    case Command::report: return run_report(arguments);
    case Command::view: return run_view(arguments.view);
    case Command::import_files: return run_import(arguments);
    case Command::export_file: return run_export(arguments);
    case Command::compare: return run_compare(arguments.contrast);
    case Command::sweep: return run_sweep(arguments.contrast);
    case Command::doctor: return run_doctor(arguments);
    case Command::collect: return record::collect_preloaded(arguments.pid, arguments.record);
    case Command::cells: return record::collect_cells(arguments.pid, arguments.record);
    case Command::probe: return record::probe_gpu();
    case Command::print: break;
  }
  write_to(STDOUT_FILENO, [&](report::Output& out, const auto&) { out.write(arguments.text); });
  return 0;
}

}  // namespace
}  // namespace kernscope::cli

int main(int argc, char** argv) {
  using namespace kernscope;
  cli::survive_failed_writes();
  cli::keep_freed_blocks();
  try {
    const int exit_code = cli::run(cli::parse_arguments({argv + std::min(argc, 1), argv + argc}));
    // With no arguments the help is printed, but a script that lost its command must not pass.
    return argc > 1 ? exit_code : cli::exit_usage;
  } catch (const report::ClosedPipe&) {
    return 0;
  } catch (const cli::UsageError& error) {
    cli::say(error.what());
    return cli::exit_usage;
  } catch (const std::bad_alloc&) {
    cli::say("out of memory");
  } catch (const std::exception& error) {
    cli::say(error.what());
  }
  return cli::exit_failure;
}
