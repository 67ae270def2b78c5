#include "model/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>

namespace kernscope::model {
namespace {

constexpr std::size_t most_stretches = 8;
constexpr std::size_t telling_letters = 64;  // A kernel's name goes on with its arguments.
constexpr std::string_view size_prefix = "The job has ", rank_prefix = "this file is of rank ";
constexpr char own_rank_id[] = "own-rank", silent_ranks_id[] = "silent-ranks";
constexpr std::size_t most_silent_ranks = 1 << 16;  // A damaged file could name billions.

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

std::string text_of(const Stretches& stretches, std::string_view noun = "rank",
                    std::size_t most = most_stretches) {
  const bool is_one = stretches.size() == 1 && stretches[0].first == stretches[0].second;
  std::string text = std::string(noun) + (is_one ? " " : "s ");
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    if (index == most) return text + " and more";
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

std::int32_t number_after(std::string_view prefix, std::string_view text, std::int32_t otherwise) {
  if (const std::size_t start = text.find(prefix); start != std::string_view::npos) {
    std::from_chars(text.begin() + start + prefix.size(), text.end(), otherwise);
  }
  return otherwise;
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

std::optional<Notice> missing_ranks(std::int32_t job_size, const Ranks& present) {
  const Stretches absent = absent_from(job_size, present);
  if (absent.empty()) return std::nullopt;
  return Notice{missing_ranks_id,
                fmt::format("{}{} ranks, and nothing of {} is recorded. kernscope sees only the "
                            "machine that it runs on. Start it on each, as in `mpirun kernscope -o "
                            "r%p-%h.kscope ./app`, and report on the files together.",
                            size_prefix, job_size, text_of(absent)),
                true};
}

std::optional<Notice> ranks_without_files(std::int32_t job_size, const Ranks& present) {
  const std::int32_t highest = present.empty() ? -1 : *present.rbegin();
  const Stretches absent = absent_from(std::max(job_size, highest), present);
  if (absent.empty()) return std::nullopt;
  const std::string size =
      job_size > highest ? std::to_string(job_size) : fmt::format("at least {}", highest + 1LL);
  return Notice{missing_ranks_id,
                fmt::format("{}{} ranks, and nothing of {} is in these files.", size_prefix, size,
                            text_of(absent)),
                true};
}

std::optional<Notice> own_rank(std::int32_t job_size, std::int32_t rank) {
  if (job_size < 2 || rank < 0 || rank >= job_size) return std::nullopt;
  return Notice{own_rank_id,
                fmt::format("{}{} ranks, and {}{}.", size_prefix, job_size, rank_prefix, rank)};
}

std::optional<Notice> silent_ranks(Ranks present, const Ranks& with_processes) {
  for (const std::int32_t rank : with_processes) present.erase(rank);
  if (present.empty()) return std::nullopt;
  return Notice{silent_ranks_id, text_of(stretches_of(present), "Rank", present.size()) +
                                     " ran, but recorded no CUDA or NVTX call."};
}

bool tells_of_other_ranks(const Notice& notice) {
  return notice.id == missing_ranks_id || notice.id == own_rank_id || notice.id == silent_ranks_id;
}

std::int32_t job_size_in(const Notice& notice) {
  return tells_of_other_ranks(notice) ? number_after(size_prefix, notice.text, 0) : 0;
}

std::int32_t own_rank_in(const Notice& notice) {
  return notice.id == own_rank_id ? number_after(rank_prefix, notice.text, -1) : -1;
}

Ranks silent_ranks_in(const Notice& notice) {
  Ranks ranks;
  if (notice.id != silent_ranks_id) return ranks;
  std::istringstream words(notice.text);
  std::size_t count = 0;
  for (std::string word; words >> word;) {
    const std::int32_t first = number_after("", word, -1), last = number_after("-", word, first);
    for (std::int64_t rank = first; first >= 0 && rank <= last; ++rank) {
      if (++count > most_silent_ranks) return ranks;
      ranks.insert(static_cast<std::int32_t>(rank));
    }
  }
  return ranks;
}

}  // namespace kernscope::model
