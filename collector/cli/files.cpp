#include "cli/files.hpp"

#include <unistd.h>

#include <filesystem>
#include <optional>

#include "cli/destination.hpp"
#include "cli/terminal.hpp"
#include "import/import.hpp"
#include "import/several.hpp"

namespace kernscope::cli {
namespace {

// The file need not exist yet.
std::filesystem::path resolved(const std::string& path) {
  std::error_code error;
  const auto full =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? std::filesystem::path(path) : full;
}

model::Recording open_merged(std::span<const std::string> paths) {
  std::vector<model::Recording> all = open_all(paths);
  std::optional<model::Recording> merged;
  naming_damaged_file(
      paths, [&] { merged = import::merged(std::move(all), ProgressBar("Merging").part()); });
  return std::move(merged).value();
}

}  // namespace

std::vector<model::Recording> open_all(std::span<const std::string> paths) {
  return import::open_all(paths, ProgressBar("Reading").part());
}

void refuse_to_replace(std::span<const std::string> recordings, const std::string& output) {
  for (const std::string& recording : recordings) {
    if (resolved(recording) == resolved(output)) {
      fail("{}: this is the recording itself; choose another name", output);
    }
  }
}

std::string log_path(const Arguments& arguments) {
  if (arguments.log_file == "-") return "/dev/stdout";
  return arguments.log_file.empty() ? ""
                                    : record::expand_file_pattern(arguments.log_file, getpid());
}

void report_on(std::span<const std::string> paths, const Arguments& arguments, int descriptor,
               FindingCheck& check) {
  const auto write = [&](report::Output& out, const report::Screen& screen) {
    const model::Recording recording = open_merged(paths);
    const model::Run& run = recording.catalog().run;
    const bool recorded_here = paths.size() == 1 && run.source == "kernscope";
    report::Options options = arguments.report;
    options.subject =
        recorded_here && !run.command.empty() ? run.command : import::name_of_files(paths);
    options.screen = screen;
    naming_errors(paths.size() == 1 ? paths.front() : import::name_of_files(paths), [&] {
      const analysis::Summary summary =
          analysis::summarize(recording, ProgressBar("Analysing").part(), arguments.analysis);
      check.inspect(summary);
      report::write_report(recording, summary, options, out);
    });
  };
  const std::string log = log_path(arguments);
  if (log.empty()) return write_to(descriptor, write);
  refuse_to_replace(paths, log);
  GuardedFile file(log, arguments.overwrite());
  write_to(file, write);
}

void check_only(const std::string& path, const Arguments& arguments, FindingCheck& check) {
  naming_errors(path, [&] {
    check.inspect(analysis::summarize(import::open_any(path), no_progress, arguments.analysis));
  });
}

void naming_errors(const std::string& name, const std::function<void()>& work) {
  try {
    work();
  } catch (const report::WriteError&) {
    throw;
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(name + ": ")) throw;
    fail("{}: {}", name, error.what());
  }
}

void naming_damaged_file(std::span<const std::string> paths, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error&) {
    for (const std::string& path : paths) {
      if (!std::filesystem::is_regular_file(path)) continue;
      const model::Recording recording = import::open_any(path);
      std::vector<model::Event> events;
      naming_errors(path, [&] {
        for (const model::Block& block : recording.blocks()) recording.read(block, events);
      });
    }
    throw;
  }
}

}  // namespace kernscope::cli
