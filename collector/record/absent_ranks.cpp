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
  const model::Ranks with_processes = model::ranks_of(catalog);
  model::JobAccount ours, of_launched;
  for (const auto& [size, ranks] : own) {
    model::JobAccount account = model::own_rank(size, *ranks.begin(), with_processes);
    if (!account.notices.empty()) ours = std::move(account);
  }
  // Behind the launcher, each of that job's ranks has a kernscope of its own. A Slurm step inside
  // another may have the same size, and then shows more ranks than ours.
  bool has_launched = false;
  for (const auto& [size, ranks] : ranks_in(spool_folder, spool::rank_file_prefix)) {
    if (ranks == own[size]) continue;
    has_launched = true;  // The ranks in the file are then those of the inner job.
    model::JobAccount account = model::missing_ranks(size, ranks, with_processes);
    if (!account.notices.empty()) of_launched = std::move(account);
  }
  (has_launched ? of_launched : ours).write_to(catalog);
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
