#include "cli/report_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/finding_check.hpp"

namespace kernscope::cli {
namespace {

void describe_sections(OptionSet& options, Arguments& arguments) {
  report::Options& print = arguments.report;
  options.flag("--print-summary", "Every kernel, copy and call, as nvprof did", print.summary);
  options.flag("--print-findings", "Everything that is worth changing", print.findings);
  options.flag("--print-timers", "The program's timers, and the true times", print.timers);
  options.flag("--print-phases", "The tree of ranges, and PyTorch's operators", print.phases);
  options.flag("--print-loops", "The run's parts, loops and critical path", print.loops);
  options.action("--print-iterations", "Every iteration, and what bounds it",
                 [&] { print.iterations = arguments.analysis.keeps_iterations = true; });
  options.flag("--print-stages", "GPU time by stage, and overlap on each GPU", print.stages);
  options.flag("--print-gaps", "Idle time by cause, GPU, phase and call", print.gaps);
  options.flag("--print-host-code", "The functions that kept the GPU waiting", print.host_code);
  options.flag("--print-launches", "Kernels' launch time, queue delay and line", print.launches);
  options.flag("--print-shapes", "Kernels by launch shape, and slow launches", print.shapes);
  options.flag("--print-memory", "Memory over time, its peaks and who held it", print.memory);
  options.flag("--print-gpu-trace", "Every GPU operation, in time order", print.gpu_trace);
  options.flag("--print-api-trace", "Every CUDA call, in time order", print.api_trace);
}

void take_finding_ids(const std::string& ids, std::vector<std::string>& taken) {
  const auto& known = analysis::finding_ids;
  for (std::size_t start = 0; start == 0 || start < ids.size(); start += taken.back().size() + 1) {
    const std::string id = ids.substr(start, ids.find(',', start) - start);
    if (id != any_finding && std::ranges::find(known, id) == std::end(known)) {
      misuse("--fail-on takes {} or {}, not \"{}\"", fmt::join(known, ", "), any_finding, id);
    }
    taken.push_back(id);
  }
}

}  // namespace

void describe_report(OptionSet& options, Arguments& arguments) {
  describe_sections(options, arguments);
  options.value({"--stages", "FILE", "Your own rows of a stage and a name pattern"},
                [&](const std::string& path) { arguments.analysis.stages.extend_from_file(path); });
  report::Format& format = arguments.report.format;
  options.choice("--format", "(default: text)", {"text", "json", "csv"},
                 [&](std::size_t choice) { format = static_cast<report::Format>(choice); });
  options.action("--csv", "Short for --format csv", [&] { format = report::Format::csv; });
  options.exclude("--csv", "--format");
  options.text({"--log-file", "FILE", "Write the report here; takes %p, %h and %q{VAR}"},
               arguments.log_file);
  options.value({"--fail-on", "ID[,ID...]", "Exit with 3 on such a finding, or on `any`"},
                [&](const std::string& ids) { take_finding_ids(ids, arguments.fail_on); });
}

}  // namespace kernscope::cli
