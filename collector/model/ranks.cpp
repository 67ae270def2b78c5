#include "model/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace kernscope::model {
namespace {

constexpr std::size_t most_stretches = 8;
constexpr std::size_t telling_letters = 64;  // A kernel's name goes on with its arguments.
constexpr std::string_view size_prefix = "The job has ";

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

std::string text_of(const Stretches& stretches) {
  const bool is_one = stretches.size() == 1 && stretches[0].first == stretches[0].second;
  std::string text = is_one ? "rank " : "ranks ";
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    if (index == most_stretches) return text + " and more";
    const auto [first, last] = stretches[index];
    text += fmt::format("{}{}", index > 0 ? ", " : "", first);
    if (last > first) text += fmt::format("-{}", last);
  }
  return text;
}

}  // namespace

Ranks ranks_of(const Catalog& catalog) {
  Ranks ranks;
  for (const Process& process : catalog.processes) {
    if (process.rank >= 0) ranks.insert(process.rank);
  }
  return ranks;
}

std::string ranks_text(const Ranks& ranks) {
  Stretches stretches;
  for (const std::int32_t rank : ranks) {
    if (stretches.empty() || stretches.back().second + 1 < rank) stretches.emplace_back(rank, rank);
    stretches.back().second = rank;
  }
  return text_of(stretches);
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
  Stretches absent;
  std::int32_t next = 0;
  for (const std::int32_t rank : present) {
    if (rank >= job_size) break;
    if (rank > next) absent.emplace_back(next, rank - 1);
    next = rank + 1;
  }
  if (next < job_size) absent.emplace_back(next, job_size - 1);
  if (absent.empty()) return std::nullopt;
  return Notice{missing_ranks_id,
                fmt::format("{}{} ranks, and nothing of {} is recorded. kernscope sees only the "
                            "machine that it runs on. Start it on each, as in `mpirun kernscope -o "
                            "r%p-%h.kscope ./app`, and report on the files together.",
                            size_prefix, job_size, text_of(absent)),
                true};
}

std::int32_t job_size_in(const Notice& notice) {
  std::int32_t size = 0;
  if (notice.id == missing_ranks_id && notice.text.starts_with(size_prefix)) {
    const std::string_view rest = std::string_view(notice.text).substr(size_prefix.size());
    std::from_chars(rest.begin(), rest.end(), size);
  }
  return size;
}

}  // namespace kernscope::model
