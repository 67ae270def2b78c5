#include "import/merged_notices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/open_work.hpp"
#include "model/ranks.hpp"
#include "model/unfinished.hpp"

namespace kernscope::import {
namespace {

using model::Catalog;
using model::Notice;
using Recordings = std::span<const model::Recording>;

constexpr std::size_t most_texts = 8;

enum class Severity { success, unknown, failure, kill };

Severity severity_of(const std::string& ending) {
  if (ending == "exit code 0") return Severity::success;
  if (ending.starts_with("signal ") || ending == "killed") return Severity::kill;
  return ending.starts_with("exit code ") ? Severity::failure : Severity::unknown;
}

bool has_notice(const Catalog& catalog, std::string_view id) {
  return std::ranges::count(catalog.notices, id, &Notice::id) > 0;
}

struct Job {
  std::int32_t size = 0;  // 0 if no file says.
  model::Ranks with_processes, present;
  std::vector<model::Ranks> ranks_by_file;
};

Job job_of(Recordings recordings) {
  Job job;
  for (const model::Recording& recording : recordings) {
    job.size = std::max(job.size, model::job_size_of(recording.catalog()));
    job.with_processes.merge(model::ranks_of(recording.catalog()));
  }
  const bool is_size_right = job.with_processes.lower_bound(job.size) == job.with_processes.end();
  for (const model::Recording& recording : recordings) {
    model::Ranks& ranks = job.ranks_by_file.emplace_back(model::ranks_of(recording.catalog()));
    // A smaller job is an outer one, as Slurm's round torchrun, and its ranks are machines.
    if (is_size_right && model::job_size_of(recording.catalog()) == job.size) {
      ranks.merge(model::silent_ranks_of(recording.catalog()));
    }
    job.present.insert(ranks.begin(), ranks.end());
  }
  return job;
}

// With those that a report on this file alone would take from its run.
std::vector<Notice> notices_of(const Catalog& catalog) {
  std::vector<Notice> notices = catalog.notices;
  std::erase_if(notices, model::tells_of_other_ranks);
  if (severity_of(catalog.run.ending) >= Severity::failure && !has_notice(catalog, "killed") &&
      !has_notice(catalog, failed_ranks_id)) {
    notices.push_back({failed_ranks_id, "The program ended with " + catalog.run.ending + '.'});
  }
  if (!catalog.run.finished) {
    const Notice unfinished = model::unfinished_notice(catalog.run);
    if (!has_notice(catalog, unfinished.id)) notices.push_back(unfinished);
  }
  return notices;
}

/// A text, and the files that have it.
struct Account {
  std::string text;
  std::vector<std::size_t> files;
};

std::string names_of(const std::vector<std::size_t>& files, const Job& job) {
  model::Ranks ranks, numbers;
  bool all_have_ranks = true;
  for (const std::size_t file : files) {
    model::Ranks own = job.ranks_by_file[file];
    all_have_ranks &= !own.empty();
    ranks.merge(own);
    numbers.insert(static_cast<std::int32_t>(file) + 1);
  }
  return all_have_ranks ? model::ranks_text(ranks, "Rank") : model::ranks_text(numbers, "File");
}

// Open work says whose it is, and so does what an earlier merge has written.
bool names_its_owner(const Notice& notice, std::string_view text) {
  return model::is_open_work(notice) || text.starts_with("Rank") || text.starts_with("File");
}

std::string text_of(const Notice& notice, std::span<const Account> accounts, const Job& job) {
  if (accounts.front().files.size() == job.ranks_by_file.size()) return accounts.front().text;
  std::string text;
  std::vector<std::size_t> untold;
  for (std::size_t index = 0; index < accounts.size(); ++index) {
    const auto& [said, files] = accounts[index];
    if (names_its_owner(notice, said)) {
      text += ' ' + said;
    } else if (index < most_texts) {
      text += fmt::format(" {}: {}", names_of(files, job), said);
    } else {
      untold.insert(untold.end(), files.begin(), files.end());
    }
  }
  if (!untold.empty()) text += fmt::format(" {}: The like.", names_of(untold, job));
  return text.substr(1);
}

// The ranks that one file lacks may be in another.
model::JobAccount absent_ranks(const Job& job) {
  return model::ranks_without_files(job.size, job.present, job.with_processes);
}

}  // namespace

std::vector<Notice> merged_notices(Recordings recordings) {
  if (recordings.size() == 1) return recordings.front().catalog().notices;
  const Job job = job_of(recordings);
  std::vector<Notice> notices = absent_ranks(job).notices;

  std::vector<std::string> ids;
  std::map<std::string, std::pair<Notice, std::vector<Account>>> by_id;
  for (std::size_t file = 0; file < recordings.size(); ++file) {
    for (const Notice& notice : notices_of(recordings[file].catalog())) {
      const auto [entry, is_new] = by_id.insert({notice.id, {notice, {}}});
      if (is_new) ids.push_back(notice.id);
      auto& [merged, accounts] = entry->second;
      merged.data_missing |= notice.data_missing;
      const auto known = std::ranges::find(accounts, notice.text, &Account::text);
      Account& account = known != accounts.end() ? *known : accounts.emplace_back();
      account.text = notice.text;
      account.files.push_back(file);
    }
  }
  for (const std::string& id : ids) {
    const auto& [merged, accounts] = by_id[id];
    notices.push_back({id, text_of(merged, accounts, job), merged.data_missing});
  }
  return notices;
}

std::vector<model::JobEntry> merged_job(Recordings recordings) {
  if (recordings.size() == 1) return recordings.front().catalog().job;
  return absent_ranks(job_of(recordings)).entries;
}

std::string merged_ending(Recordings recordings) {
  const auto severity = [](const model::Recording& recording) {
    return severity_of(recording.catalog().run.ending);
  };
  return std::ranges::max_element(recordings, {}, severity)->catalog().run.ending;
}

}  // namespace kernscope::import
