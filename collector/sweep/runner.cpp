#include "sweep/runner.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "spool/text_hash.hpp"
#include "support/command_line.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/secrets.hpp"
#include "sweep/study_folder.hpp"

namespace kernscope::sweep {
namespace {

namespace fs = std::filesystem;

Plan plan_of(const Options& options) {
  Plan plan{{}, {}, {}, options.phase, options.checks_answers, options.answer_text};
  for (const std::string& input : options.inputs) {
    // Inputs are known by their names, and two may differ only in what is masked.
    std::string name = without_secrets(input);
    if (name != input) name += fmt::format(" (input {})", plan.inputs.size() + 1);
    plan.inputs.push_back(std::move(name));
  }
  for (const Variant& variant : options.variants) {
    plan.variants.push_back(variant.name);
    plan.commands.push_back(shareable_command_line(variant.words));
  }
  return plan;
}

// The size and the first megabyte, which holds a program's build id. Inputs may be huge, and a date
// changes with every copy.
std::string fingerprint_of(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) return "-";
  std::string head(std::min<std::uintmax_t>(size, 1 << 20), '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return fmt::format("{}:{:x}", size, spool::text_hash(head));
}

class Runner {
 public:
  explicit Runner(const Options& options)
      : options_(options), study_(open_study(options.folder, plan_of(options))) {
    lock_shard();
    for (const Result& result : study_.results) {
      if (!result.failure.empty() || !is_ours(result.input)) continue;
      check_unchanged(result);
      done_.emplace(result.input, result.variant, result.repeat);
    }
  }

  void run(const OnResult& on_result) {
    std::vector<Result> runs = pending_runs();
    std::set<std::pair<std::size_t, std::size_t>> timed_out;
    for (std::size_t index = 0; index < runs.size(); ++index) {
      Result& run = runs[index];
      if (timed_out.contains({run.input, run.variant})) continue;
      run.fingerprint = fingerprint(run);
      run.folder = claim_run_folder(study_.folder, run);
      const Words command = command_for(options_.variants[run.variant], options_.inputs[run.input]);
      if (!run_once(command, study_.plan, options_.timeout_seconds, run)) {
        timed_out.emplace(run.input, run.variant);
      }
      save_result(run);
      on_result(index + 1, runs.size(), run);
    }
  }

 private:
  // All runs of an input are in one shard, so that a speed-up never spans two machines.
  bool is_ours(std::size_t input) const { return input % options_.shards == options_.shard; }

  // A file system that has no locks is no reason to refuse.
  void lock_shard() {
    const std::string path =
        fmt::format("{}/.lock-{}-of-{}", study_.folder, options_.shard, options_.shards);
    lock_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock_ && flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail("{}: another sweep is running this study", study_.folder);
    }
  }

  /// Every program and script that the command names, as one may stand behind `env` or `mpirun`.
  std::string program_fingerprint(const Variant& variant) {
    std::string text;
    for (const std::string& word : variant.words) {
      const fs::path ending = fs::path(word).extension();
      const bool is_script =
          ending == ".py" || ending == ".jl" || ending == ".jar" || ending == ".sh";
      const std::string file =
          is_script && access(word.c_str(), F_OK) == 0 ? word : find_program(word);
      if (!file.empty()) text += file_fingerprint(file) + ',';
    }
    return text;
  }

  const std::string& file_fingerprint(const std::string& path) {
    const auto [entry, added] = fingerprints_.try_emplace(path);
    if (added) entry->second = fingerprint_of(path);
    return entry->second;
  }

  std::string fingerprint(const Result& run) {
    return program_fingerprint(options_.variants[run.variant]) + ' ' +
           file_fingerprint(options_.inputs[run.input]);
  }

  void check_unchanged(const Result& result) {
    if (result.fingerprint == fingerprint(result)) return;
    fail("{}: {} or the program of {} has changed since it ran; choose another folder with -o",
         study_.folder, options_.inputs[result.input], options_.variants[result.variant].name);
  }

  // The variants take turns, and turns at going first, so that drift and warm caches favour none.
  std::vector<Result> pending_runs() const {
    std::vector<Result> runs;
    const std::size_t variants = options_.variants.size();
    for (std::size_t repeat = 0; repeat < options_.repeats; ++repeat) {
      for (std::size_t input = 0; input < options_.inputs.size(); ++input) {
        for (std::size_t turn = 0; turn < variants && is_ours(input); ++turn) {
          const std::size_t variant = (turn + repeat) % variants;
          if (!done_.contains({input, variant, repeat})) runs.push_back({input, variant, repeat});
        }
      }
    }
    return runs;
  }

  const Options& options_;
  Study study_;
  Descriptor lock_;
  std::set<std::tuple<std::size_t, std::size_t, std::size_t>> done_;
  std::map<std::string, std::string> fingerprints_;
};

}  // namespace

void run_study(const Options& options, const OnResult& on_result) {
  Runner(options).run(on_result);
}

}  // namespace kernscope::sweep
