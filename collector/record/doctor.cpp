#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "record/cupti_search.hpp"
#include "record/program.hpp"
#include "record/record.hpp"
#include "store/store.hpp"

namespace kernscope::record {
namespace {

using Verdict = Check::Verdict;

constexpr int stub_driver = 34, no_device = 100;

const std::string get_cupti =
    "Run `pip install nvidia-cuda-cupti` in the program's environment (nvidia-cuda-cupti-cu12 for "
    "drivers before 580), or install conda-forge's cuda-cupti or the CUDA toolkit. --cupti FILE "
    "names a copy that you have.";

struct Step {
  int result = 0;
  std::string detail;
};

struct Trial {
  std::map<std::string, Step> steps;
  int signal = 0;
  model::Catalog catalog;
  bool has_kernel = false;
};

// Gives the probe a file as its standard output, and gives ours back afterwards.
class CapturedOutput {
 public:
  CapturedOutput() { dup2(file_.get(), STDOUT_FILENO); }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() { dup2(original_.get(), STDOUT_FILENO); }

  std::string text() const { return read_small_file(fmt::format("/proc/self/fd/{}", file_.get())); }

 private:
  Descriptor original_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)};
  Descriptor file_ = unnamed_file();
};

Trial record_probe(const Options& chosen) {
  const Options options{.output = temporary_folder() + "/kernscope-doctor-%h-%p.kscope",
                        .overwrite = Overwrite::yes,
                        .api_mode = chosen.api_mode,
                        .cupti = chosen.cupti};
  const CapturedOutput output;
  const Outcome outcome = run({own_path(), "probe"}, options, [](const std::string&) {});
  if (!outcome.failure.empty()) {
    unlink(outcome.path.c_str());
    throw Error(outcome.failure);
  }
  Trial trial{.signal = outcome.signal, .catalog = store::open(outcome.path).catalog()};
  unlink(outcome.path.c_str());
  for (const model::Label& label : trial.catalog.labels) {
    trial.has_kernel |= label.kind == model::Kind::kernel;
  }
  std::istringstream lines(output.text());
  std::string name;
  for (Step step; lines >> name >> step.result && std::getline(lines, step.detail);) {
    trial.steps[name] = {step.result, step.detail.erase(0, 1)};
  }
  return trial;
}

Check check_driver(const Trial& trial) {
  if (trial.steps.contains("load")) {
    return {
        "driver", Verdict::failure, "libcuda.so.1, the NVIDIA driver, was not found.",
        "Install the NVIDIA driver. In a container, pass the GPU in (docker run --gpus all); on "
        "a cluster, move to a GPU node. NVTX ranges are recorded without it."};
  }
  for (const auto& [name, step] : trial.steps) {
    if (name != "version" && step.result == stub_driver) {
      return {"driver", Verdict::failure, "libcuda.so.1 is the toolkit's stub, and no driver.",
              "Take the toolkit's stubs folder out of LD_LIBRARY_PATH."};
    }
  }
  if (!trial.steps.contains("version")) {
    return {"driver", Verdict::failure, "The driver does not give its version.",
            "Reinstall the NVIDIA driver."};
  }
  const int version = trial.steps.at("version").result;
  const std::string found =
      fmt::format("{} CUDA {}.{}", trial.catalog.run.simulated ? "simulated, for" : "for",
                  version / 1000, version % 1000 / 10);
  if (version >= 12000) return {"driver", Verdict::fine, found};
  return {"driver", Verdict::failure, found + ", and kernscope needs 12.0.",
          "Upgrade the NVIDIA driver to 525 or later."};
}

Check check_gpu(const Trial& trial) {
  if (trial.signal != 0) {
    return {"GPU", Verdict::failure,
            trial.signal == SIGALRM
                ? "A small CUDA program hung under CUPTI."
                : "A small CUDA program died of " + signal_name(trial.signal) + ".",
            "If other CUDA programs run here, try another CUPTI with --cupti FILE."};
  }
  for (const auto& [name, step] : trial.steps) {
    if (!name.starts_with("cu")) continue;
    return {
        "GPU", Verdict::failure, fmt::format("{} failed with {}.", name, step.detail),
        step.result == no_device
            ? "Check that `nvidia-smi` lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it."
            : "Check that `nvidia-smi` works. After a driver upgrade, restart the machine."};
  }
  std::map<std::string, int> counts;
  for (const model::Device& device : trial.catalog.devices) ++counts[device.name];
  std::string found;
  for (const auto& [name, count] : counts) {
    found += fmt::format("{}{} x {}", found.empty() ? "" : ", ", count, name);
  }
  return {"GPU", Verdict::fine, found.empty() ? "runs a kernel" : found};
}

const model::Notice* find_notice(const Trial& trial, std::string_view id) {
  for (const model::Notice& notice : trial.catalog.notices) {
    if (notice.id == id) return &notice;
  }
  return nullptr;
}

// The cause alone, without the notice's opening and its advice to run the doctor.
std::string cause_in(const model::Notice& notice) {
  const std::string cause = notice.text.substr(notice.text.find(": ") + 2);
  return cause.substr(0, cause.find(" `kernscope doctor`"));
}

Check check_cupti(const Trial& trial, const Options& options) {
  if (const model::Notice* notice = find_notice(trial, "no-cupti")) {
    return {"CUPTI", Verdict::failure, cause_in(*notice), get_cupti};
  }
  if (find_notice(trial, "other-profiler") != nullptr) {
    return {"CUPTI", Verdict::failure, "Another profiler or a debugger holds it.",
            "Run kernscope outside Nsight Systems, Nsight Compute and cuda-gdb."};
  }
  for (const model::Process& process : trial.catalog.processes) {
    if (!process.cupti.empty()) return {"CUPTI", Verdict::fine, "version " + process.cupti};
  }
  const std::vector<std::string> folders = cupti_folders("python3");
  if (options.cupti.empty() && folders.empty()) {
    return {"CUPTI", Verdict::failure, "libcupti.so.13 or .12 was not found.", get_cupti};
  }
  return {"CUPTI", Verdict::warning,
          fmt::format("{} could not be tried, since CUDA did not start.",
                      options.cupti.empty() ? "The copy in " + folders.front() : options.cupti)};
}

Check check_recording(const Trial& trial) {
  if (trial.has_kernel && trial.catalog.complete()) {
    return {"recording", Verdict::fine, "a test kernel was launched, timed and stored"};
  }
  std::string finding = "A test kernel ran, but was not recorded.";
  for (const model::Notice& notice : trial.catalog.notices) finding += " " + notice.text;
  return {"recording", Verdict::failure, finding, "Try a newer CUPTI. " + get_cupti};
}

}  // namespace

std::vector<Check> diagnose(const Options& options) {
  std::vector<Check> checks;
  Trial trial;
  try {
    checks.push_back({"libtrace", Verdict::fine, trace_library_path()});
    trial = record_probe(options);
  } catch (const Error& error) {
    const bool has_library = !checks.empty();
    checks.push_back({has_library ? "files" : "libtrace", Verdict::failure, error.what(),
                      has_library ? "Set KERNSCOPE_SPOOL and TMPDIR to a local folder with room."
                                  : "Keep kernscope's bin and lib folders side by side."});
    return checks;
  }
  checks.push_back(check_driver(trial));
  if (checks.back().verdict == Verdict::fine) checks.push_back(check_gpu(trial));
  const bool ran = checks.back().verdict == Verdict::fine;
  checks.push_back(check_cupti(trial, options));
  if (ran && checks.back().verdict != Verdict::failure) checks.push_back(check_recording(trial));
  return checks;
}

}  // namespace kernscope::record
