// What the ranks of a job do together, and how they are named.
#pragma once

#include <set>
#include <string_view>

#include "model/catalog.hpp"

namespace kernscope::model {

using Ranks = std::set<std::int32_t>;

Ranks ranks_of(const Catalog& catalog);

/// "rank 3", "ranks 0-3, 6". A long list is cut short.
std::string ranks_text(const Ranks& ranks, std::string_view noun = "rank");

/// Whether a host range of this name lasts until other ranks have got there, as MPI_Recv does.
bool waits_for_ranks(std::string_view range);

/// Whether such a kernel or range ends at nearly one moment on all ranks that take part.
bool ends_together(Kind kind, std::string_view name);

/// 0 if the file does not say.
std::int32_t job_size_of(const Catalog& catalog);

/// Those that ran but left no process, as when one dies before it uses CUDA.
Ranks silent_ranks_of(const Catalog& catalog);

/// A file's account of its job: in words for people, and in numbers for a later merge.
struct JobAccount {
  std::vector<Notice> notices;
  std::vector<JobEntry> entries;

  /// Takes the place of the catalog's present account.
  void write_to(Catalog& catalog) const;
};

/// For the file of one rank, which is whole without the others'. Empty if there are none.
JobAccount own_rank(std::int32_t job_size, std::int32_t rank, const Ranks& with_processes);

/// For one machine's recording of a job. Empty if all of the job's ranks are present.
JobAccount missing_ranks(std::int32_t job_size, const Ranks& present, const Ranks& with_processes);

/// The same for several files. A job of unknown size, given as 0, reaches to its highest rank.
JobAccount ranks_without_files(std::int32_t job_size, const Ranks& present,
                               const Ranks& with_processes);

/// Whether it is part of such an account.
bool tells_of_other_ranks(const Notice& notice);

}  // namespace kernscope::model
