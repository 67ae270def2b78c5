#include "record/absent_ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "model/ranks.hpp"
#include "spool/job.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

constexpr char own_prefix[] = "own-rank-";

// By the size of their job, since a script may run several.
std::map<std::int32_t, model::Ranks> ranks_in(const std::string& spool_folder,
                                              std::string_view prefix) {
  std::map<std::int32_t, model::Ranks> jobs;
  std::error_code error;
  for (fs::directory_iterator entry(spool_folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix)) continue;
    const auto numbers = std::string_view(name).substr(prefix.size());
    const std::size_t dash = numbers.find('-');
    const auto rank = number_in<std::int32_t>(numbers.substr(0, dash));
    const auto size = number_in<std::int32_t>(numbers.substr(dash + 1));
    if (rank && size) jobs[*size].insert(*rank);
  }
  return jobs;
}

bool is_launcher(std::string_view command) {
  constexpr std::string_view launchers[] = {"mpirun", "mpiexec", "orterun", "prterun", "srun"};
  std::string_view name = command.substr(0, command.find(' '));
  name = name.substr(name.rfind('/') + 1);
  return std::ranges::count(launchers, name.substr(0, name.find('.'))) > 0;
}

}  // namespace

void remember_own_rank(const std::string& spool_folder) {
  const auto [rank, size] = spool::membership(std::getenv);
  if (rank < 0) return;
  const std::ofstream mark(fmt::format("{}/{}{}-{}", spool_folder, own_prefix, rank, size));
}

void note_ranks(const std::string& spool_folder, model::Catalog& catalog) {
  auto own = ranks_in(spool_folder, own_prefix);
  std::vector<model::Notice> notices;
  for (const auto& [size, ranks] : own) {
    if (auto notice = model::own_rank(size, *ranks.begin())) notices = {std::move(*notice)};
  }
  // Behind the launcher, each of that job's ranks has a kernscope of its own. A Slurm step inside
  // another may have the same size, and then shows more ranks than ours.
  for (const auto& [size, ranks] : ranks_in(spool_folder, spool::rank_file_prefix)) {
    if (ranks == own[size]) continue;
    // The ranks in the file are then those of the inner job.
    std::erase_if(notices, [](const auto& told) { return model::own_rank_in(told) >= 0; });
    const std::optional<model::Notice> missing = model::missing_ranks(size, ranks);
    if (!missing) continue;
    notices = {*missing};
    if (auto silent = model::silent_ranks(ranks, model::ranks_of(catalog))) {
      notices.push_back(std::move(*silent));
    }
  }
  std::erase_if(catalog.notices, model::tells_of_other_ranks);
  for (model::Notice& notice : notices) catalog.set_notice(std::move(notice));
}

void note_absent_job(const std::string& spool_folder, model::Catalog& catalog) {
  if (catalog.processes.empty() && is_launcher(catalog.run.command) &&
      ranks_in(spool_folder, spool::rank_file_prefix).empty()) {
    catalog.set_notice({"no-ranks",
                        "No rank ran on this machine, and kernscope sees no other. Put it behind "
                        "the launcher, as in `srun kernscope -o r%p-%h.kscope ./app`.",
                        true});
  }
}

}  // namespace kernscope::record
