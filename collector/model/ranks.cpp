#include "model/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace kernscope::model {
namespace {

constexpr std::size_t most_stretches = 8;
constexpr std::size_t telling_letters = 64;  // A kernel's name goes on with its arguments.
constexpr char missing_ranks_id[] = "missing-ranks", own_rank_id[] = "own-rank",
               silent_ranks_id[] = "silent-ranks";

using Words = std::initializer_list<std::string_view>;
using Stretches = std::vector<std::pair<std::int32_t, std::int32_t>>;

// Libraries differ in case and underscores: all_reduce, AllReduce, Allreduce.
std::string letters_of(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name.substr(0, telling_letters)) {
    if (std::isalpha(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

// The blocking calls only: MPI_Ibarrier and MPI_Barrier_init return at once.
bool is_call(std::string_view letters, Words operations) {
  for (const std::string_view library : {"mpi", "gloo"}) {
    if (!letters.starts_with(library) || letters.ends_with("init")) continue;
    const std::string_view rest = letters.substr(library.size());
    return std::ranges::any_of(operations, [&](auto word) { return rest.starts_with(word); });
  }
  return false;
}

bool involves_all(std::string_view letters) {
  return letters == "barrier" ||
         is_call(letters, {"barrier", "allreduce", "allgather", "alltoall", "reducescatter"});
}

std::string text_of(const Stretches& stretches, std::string_view noun = "rank") {
  const bool is_one = stretches.size() == 1 && stretches[0].first == stretches[0].second;
  std::string text = std::string(noun) + (is_one ? " " : "s ");
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    if (index == most_stretches) return text + " and more";
    const auto [first, last] = stretches[index];
    text += fmt::format("{}{}", index > 0 ? ", " : "", first);
    if (last > first) text += fmt::format("-{}", last);
  }
  return text;
}

Stretches stretches_of(const Ranks& ranks) {
  Stretches stretches;
  for (const std::int32_t rank : ranks) {
    if (stretches.empty() || stretches.back().second + 1 < rank) stretches.emplace_back(rank, rank);
    stretches.back().second = rank;
  }
  return stretches;
}

Stretches absent_from(std::int32_t job_size, const Ranks& present) {
  Stretches absent;
  std::int32_t next = 0;
  for (const std::int32_t rank : present) {
    if (rank >= job_size) break;
    if (rank > next) absent.emplace_back(next, rank - 1);
    next = rank + 1;
  }
  if (next < job_size) absent.emplace_back(next, job_size - 1);
  return absent;
}

JobAccount account_of_missing(const std::string& text, std::int32_t job_size, Ranks silent,
                              const Ranks& with_processes) {
  JobAccount account{{{missing_ranks_id, text, true}}, {{job_size}}};
  for (const std::int32_t rank : with_processes) silent.erase(rank);
  if (silent.empty()) return account;
  account.notices.push_back(
      {silent_ranks_id, ranks_text(silent, "Rank") + " ran, but recorded no CUDA or NVTX call."});
  for (const std::int32_t rank : silent) account.entries.push_back({job_size, rank});
  return account;
}

}  // namespace

Ranks ranks_of(const Catalog& catalog) {
  Ranks ranks;
  for (const Process& process : catalog.processes) {
    if (process.rank >= 0) ranks.insert(process.rank);
  }
  return ranks;
}

std::string ranks_text(const Ranks& ranks, std::string_view noun) {
  return text_of(stretches_of(ranks), noun);
}

bool waits_for_ranks(std::string_view range) {
  const std::string letters = letters_of(range);
  return involves_all(letters) ||
         is_call(letters, {"wait", "recv", "send", "ssend", "probe", "bcast", "broadcast", "reduce",
                           "gather", "scatter", "scan", "exscan", "neighbor", "winfence"});
}

bool ends_together(Kind kind, std::string_view name) {
  if (kind != Kind::range && kind != Kind::kernel) return false;
  const std::string letters = letters_of(name);
  if (kind == Kind::range) return involves_all(letters);
  // The root of a broadcast may be done before the others have begun.
  return letters.find("nccl") != std::string::npos &&
         letters.find("broadcast") == std::string::npos;
}

std::int32_t job_size_of(const Catalog& catalog) {
  std::int32_t size = 0;
  for (const JobEntry& entry : catalog.job) size = std::max(size, entry.size);
  return size;
}

Ranks silent_ranks_of(const Catalog& catalog) {
  Ranks ranks;
  for (const JobEntry& entry : catalog.job) {
    if (entry.rank >= 0) ranks.insert(entry.rank);
  }
  return ranks;
}

void JobAccount::write_to(Catalog& catalog) const {
  std::erase_if(catalog.notices, tells_of_other_ranks);
  catalog.notices.insert(catalog.notices.end(), notices.begin(), notices.end());
  catalog.job = entries;
}

JobAccount own_rank(std::int32_t job_size, std::int32_t rank, const Ranks& with_processes) {
  if (job_size < 2 || rank < 0 || rank >= job_size) return {};
  const Notice notice{own_rank_id, fmt::format("The job has {} ranks, and this file is of rank {}.",
                                               job_size, rank)};
  return {{notice}, {{job_size, with_processes.empty() ? rank : unknown}}};
}

JobAccount missing_ranks(std::int32_t job_size, const Ranks& present, const Ranks& with_processes) {
  const Stretches absent = absent_from(job_size, present);
  if (absent.empty()) return {};
  return account_of_missing(
      fmt::format("The job has {} ranks, and nothing of {} is recorded. kernscope sees only the "
                  "machine that it runs on. Start it on each, as in `mpirun kernscope -o "
                  "r%p-%h.kscope ./app`, and report on the files together.",
                  job_size, text_of(absent)),
      job_size, present, with_processes);
}

JobAccount ranks_without_files(std::int32_t job_size, const Ranks& present,
                               const Ranks& with_processes) {
  const std::int32_t highest = present.empty() ? -1 : *present.rbegin();
  const Stretches absent = absent_from(std::max(job_size, highest), present);
  if (absent.empty()) return {};
  const bool knows_size = job_size > highest;
  const std::string size =
      knows_size ? std::to_string(job_size) : fmt::format("at least {}", highest + 1LL);
  return account_of_missing(
      fmt::format("The job has {} ranks, and nothing of {} is in these files.", size,
                  text_of(absent)),
      knows_size ? job_size : 0, present, with_processes);
}

bool tells_of_other_ranks(const Notice& notice) {
  return notice.id == missing_ranks_id || notice.id == own_rank_id || notice.id == silent_ranks_id;
}

}  // namespace kernscope::model
