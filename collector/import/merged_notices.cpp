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

// A rank that died before it used CUDA is no process of its file, but a notice names it.
model::Ranks ranks_in(const Catalog& catalog) {
  model::Ranks ranks = model::ranks_of(catalog);
  for (const Notice& notice : catalog.notices) {
    if (const std::int32_t rank = model::own_rank_in(notice); rank >= 0) ranks.insert(rank);
  }
  return ranks;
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

std::string names_of(const std::vector<std::size_t>& files, Recordings recordings) {
  model::Ranks ranks, numbers;
  bool all_have_ranks = true;
  for (const std::size_t file : files) {
    model::Ranks own = ranks_in(recordings[file].catalog());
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

std::string text_of(const Notice& notice, std::span<const Account> accounts,
                    Recordings recordings) {
  if (accounts.front().files.size() == recordings.size()) return accounts.front().text;
  std::string text;
  std::vector<std::size_t> untold;
  for (std::size_t index = 0; index < accounts.size(); ++index) {
    const auto& [said, files] = accounts[index];
    if (names_its_owner(notice, said)) {
      text += ' ' + said;
    } else if (index < most_texts) {
      text += fmt::format(" {}: {}", names_of(files, recordings), said);
    } else {
      untold.insert(untold.end(), files.begin(), files.end());
    }
  }
  if (!untold.empty()) text += fmt::format(" {}: The like.", names_of(untold, recordings));
  return text.substr(1);
}

// The ranks that one file lacks may be in another.
std::optional<Notice> absent_ranks(Recordings recordings) {
  std::int32_t job_size = 0;
  model::Ranks present;
  for (const model::Recording& recording : recordings) {
    present.merge(ranks_in(recording.catalog()));
    for (const Notice& notice : recording.catalog().notices) {
      job_size = std::max(job_size, model::job_size_in(notice));
    }
  }
  return model::ranks_without_files(job_size, present);
}

}  // namespace

std::vector<Notice> merged_notices(Recordings recordings) {
  if (recordings.size() == 1) return recordings.front().catalog().notices;
  std::vector<Notice> notices;
  if (std::optional<Notice> absent = absent_ranks(recordings)) notices.push_back(*absent);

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
    notices.push_back({id, text_of(merged, accounts, recordings), merged.data_missing});
  }
  return notices;
}

std::string merged_ending(Recordings recordings) {
  const auto severity = [](const model::Recording& recording) {
    return severity_of(recording.catalog().run.ending);
  };
  return std::ranges::max_element(recordings, {}, severity)->catalog().run.ending;
}

}  // namespace kernscope::import
