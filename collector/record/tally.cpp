#include "record/tally.hpp"

#include "record/driver.hpp"
#include "record/signals.hpp"

namespace kernscope::record {
namespace {

using What = spool::Problem::What;

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

model::Notice notice_for(What what, const std::string& detail) {
  switch (what) {
    case What::no_cupti:
      return {"no-cupti", "No GPU data: " + detail + " `kernscope doctor` gives the cure.", true};
    case What::other_profiler:
      return {"other-profiler", "No GPU data: " + detail + " Run the program without it.", true};
    case What::no_managed_memory:
      return {"no-managed-memory", "Managed-memory activity was not recorded: " + detail};
    default:
      return {"cupti-stopped",
              "CUPTI stopped during the run, so later GPU work is missing: " + detail, true};
  }
}

void explain_absent_gpu(const Tally& tally, model::Catalog& catalog) {
  if (!tally.problems.empty() || tally.failed_processes > 0 || tally.gpu_records > 0) return;
  if (tally.started_cuda) {
    if (catalog.devices.empty() && tally.launches == 0) {
      catalog.set_notice({"no-device",
                          "No GPU data: the driver offered the program no GPU. `kernscope doctor` "
                          "looks into it."});
    }
  } else if (load_driver() == nullptr) {
    catalog.set_notice({"no-driver",
                        "No GPU data: this machine has no NVIDIA driver (libcuda.so.1 was not "
                        "found), so only NVTX ranges are recorded."});
  } else {
    catalog.set_notice({"no-cuda",
                        "No GPU data: the program never started CUDA. If it should have, "
                        "`kernscope doctor` checks this machine."});
  }
}

void explain_pairing(const Tally& tally, const Options& options, model::Catalog& catalog) {
  if (tally.launches_without_record > 0) {
    const std::string what = tally.gpu_records == 0
                                 ? counted(tally.launches, "launch", "launches") + ", 0 GPU records"
                                 : fmt::format("{} of {} launches have no GPU record",
                                               tally.launches_without_record, tally.launches);
    catalog.set_notice({"missing-gpu-records",
                        what + ". Another profiler in the program, such as torch.profiler, may "
                               "have taken them, or CUPTI may be too old for this GPU.",
                        true});
  }
  const bool fell_back = tally.used_full_mode && options.api_mode != spool::ApiMode::full;
  if (fell_back) {
    catalog.set_notice({"full-mode",
                        "kernscope fell back to tracing every CUDA call, since launches and GPU "
                        "records could not be paired otherwise. --api-mode full does so from the "
                        "start."});
  }
  if (tally.orphans > 0 && tally.dropped == 0 && tally.signal == 0) {
    catalog.set_notice(
        {"missing-launches",
         fmt::format("The call behind {} is unknown.{}",
                     counted(tally.orphans, "GPU operation", "GPU operations"),
                     tally.used_full_mode ? "" : " Record with --api-mode full to find it.")});
  }
}

void explain_losses(const Tally& tally, const Options& options, model::Catalog& catalog) {
  const auto missing = [&](const char* id, std::string text) {
    catalog.set_notice({id, std::move(text), true});
  };
  if (tally.is_recovered) {
    missing("recovered",
            "The collector was killed. The rest of the run was recovered from its "
            "spool, but without stack samples.");
  }
  if (tally.is_recovered && tally.signal < 0) {
    missing("killed", "The program left no exit code, so it was most likely killed too.");
  } else if (tally.signal != 0) {
    missing("killed", fmt::format("The program was killed by {}.",
                                  tally.signal > 0 ? signal_name(tally.signal) : "a signal"));
  }
  if (tally.cut_short) {
    missing("cut-short", "Recording was stopped while some of the program's processes still ran.");
    return;
  }
  if (tally.file_full) {
    missing("size-limit", fmt::format("Recording stopped at the size limit of {} bytes. The "
                                      "program ran on.",
                                      options.max_bytes));
    return;
  }
  if (tally.lost_at_exit > 0) {
    missing("lost-at-exit", fmt::format("A process ended abruptly, before CUPTI had handed over "
                                        "the GPU work of its last {}.",
                                        counted(tally.lost_at_exit, "call", "calls")));
  }
  if (tally.untimed > 0 && tally.signal == 0) {
    missing("untimed", fmt::format("Left out: {} that CUPTI could not time. That happens when a "
                                   "program exits or resets a device without waiting for it.",
                                   counted(tally.untimed, "GPU operation", "GPU operations")));
  }
  if (tally.misplaced > 0) {
    missing("misplaced", fmt::format("Left out: {} timed outside the run. Another profiler in the "
                                     "program may have changed CUPTI's clock.",
                                     counted(tally.misplaced, "GPU operation", "GPU operations")));
  }
  if (tally.dropped_by_spool > 0) {
    missing("spool-full",
            "The program wrote records faster than they could be stored, until the spool was full. "
            "Set KERNSCOPE_SPOOL to a local folder with more room.");
  }
  if (tally.failed_processes > 0) {
    missing("failed-processes",
            fmt::format("{} could not create a spool file, and went unrecorded.",
                        counted(tally.failed_processes, "process", "processes")));
  }
  if (tally.dropped == 0 && !tally.problems.contains(What::cupti_stopped)) {
    explain_pairing(tally, options, catalog);
  }
}

std::string capture_conditions(const Options& options) {
  std::string text;
  const auto add = [&](const std::string& condition) {
    text += (text.empty() ? "" : " and ") + condition;
  };
  if (!options.profile_from_start) add("cudaProfilerStart");
  if (!options.capture_range.empty()) add("an NVTX range named \"" + options.capture_range + "\"");
  if (options.capture_signal != 0) add(signal_name(options.capture_signal));
  if (options.delay_seconds > 0) add(fmt::format("the delay of {} s", options.delay_seconds));
  return text;
}

}  // namespace

// Those that end last matter most, and workers may come and go for days.
void Tally::add_open_work(const std::vector<std::string>& sentences) {
  constexpr std::size_t max_sentences = 4096;
  open_work.insert(open_work.begin(), sentences.begin(), sentences.end());
  open_work.resize(std::min(open_work.size(), max_sentences));
}

Tally since(const Tally& earlier, Tally tally) {
  for (const auto count : Tally::counts) {
    tally.*count = std::max<std::int64_t>(0, tally.*count - earlier.*count);
  }
  return tally;
}

void add_notices(const Tally& tally, const Options& options, model::Catalog& catalog) {
  for (const auto& [what, detail] : tally.problems) catalog.set_notice(notice_for(what, detail));
  if (tally.capture_never_on) {
    catalog.set_notice({"capture-never-on",
                        "Nothing was recorded: the program ended while capture still waited for " +
                            capture_conditions(options) + ".",
                        true});
  }
  if (tally.left_processes) {
    catalog.set_notice({"left-processes",
                        "The program ended before some processes that it started. What they do now "
                        "is not recorded.",
                        !tally.started_cuda});
  }
  if (!tally.file_full && !tally.left_processes) explain_absent_gpu(tally, catalog);
  explain_losses(tally, options, catalog);
}

}  // namespace kernscope::record
