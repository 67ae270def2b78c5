#include "cli/record_arguments.hpp"

#include <csignal>

#include "support/text.hpp"

namespace kernscope::cli {
namespace {

void describe_when(OptionSet& options, record::Options& target) {
  options.choice("--profile-from-start", "off: from cudaProfilerStart to ...Stop", {"on", "off"},
                 [&](std::size_t choice) { target.profile_from_start = choice == 0; });
  options.text({"--capture-range", "NAME", "While an NVTX range of this name is open"},
               target.capture_range);
  options.choice(
      "--capture-signal", "Off at first; each signal turns it on or off", {"USR1", "USR2"},
      [&](std::size_t choice) { target.capture_signal = choice == 0 ? SIGUSR1 : SIGUSR2; });
  options.seconds({"--delay", "TIME", "After this long: 30, 500ms, 2min, 1h"},
                  target.delay_seconds);
  options.duration({"--duration", "TIME", "For this long"}, target.duration_seconds);
  options.size({"--max-size", "SIZE", "Until the file has this size: 500M, 2G"}, target.max_bytes);
}

void describe_what(OptionSet& options, record::Options& target) {
  using record::Annotate;
  describe_cupti(options, target);
  options.action("--annotate", "Give a PyTorch, PyG or DGL script its phases",
                 [&] { target.annotate = std::max(target.annotate, Annotate::phases); });
  options.action("--annotate-operators", "Those, and each operator with its shapes",
                 [&] { target.annotate = Annotate::operators; });
  options.flag("--managed-memory", "Also migrations and page faults", target.managed_memory);
  options.action("--no-timer-audit", "Leave out the program's own clock reads",
                 [&] { target.timer_audit = false; });
  options.action("--no-host-sampling", "Do not sample what the host's own code does",
                 [&] { target.host_sampling = false; });
  options.value({"--sync-phases", "DEPTH",
                 "Add a device sync at both ends of each range at\nthis depth; 1 is outermost"},
                [&](const std::string& text) {
                  target.sync_depth = number_in<int>(text).value_or(0);
                  if (target.sync_depth < 1) {
                    misuse("--sync-phases takes a depth of 1 or more, not \"{}\"", text);
                  }
                });
}

}  // namespace

void describe_capture(OptionSet& options, record::Options& target) {
  options.group("When to capture");
  describe_when(options, target);
  options.group("What to capture");
  describe_what(options, target);
}

void describe_cupti(OptionSet& options, record::Options& target) {
  options.choice(
      "--api-mode", "How calls are traced (default: lean)",
      {std::begin(spool::api_mode_names), std::end(spool::api_mode_names)},
      [&](std::size_t choice) { target.api_mode = static_cast<spool::ApiMode>(choice); });
  options.text({"--cupti", "PATH", "The libcupti to load (default: found)"}, target.cupti);
}

}  // namespace kernscope::cli
