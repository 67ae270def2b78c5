// What the ranks of a job do together, and how they are named.
#pragma once

#include <optional>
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

inline constexpr char missing_ranks_id[] = "missing-ranks";

/// For one machine's recording of a job. Nothing if all of the job's ranks are present.
std::optional<Notice> missing_ranks(std::int32_t job_size, const Ranks& present);

/// The same for several files. A job of unknown size, given as 0, reaches to its highest rank.
std::optional<Notice> ranks_without_files(std::int32_t job_size, const Ranks& present);

/// For the file of one rank, which is whole without the others'. Nothing if there are none.
std::optional<Notice> own_rank(std::int32_t job_size, std::int32_t rank);

/// Goes with a notice of missing ranks, so that a later merge does not miss these too.
std::optional<Notice> silent_ranks(Ranks present, const Ranks& with_processes);

/// Whether it is one of those four. Their text is the only place where a file keeps these numbers.
bool tells_of_other_ranks(const Notice& notice);
std::int32_t job_size_in(const Notice& notice);  // 0 if it does not say.
std::int32_t own_rank_in(const Notice& notice);  // -1 if it does not say.
Ranks silent_ranks_in(const Notice& notice);

}  // namespace kernscope::model
