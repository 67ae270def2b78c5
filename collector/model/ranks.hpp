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
std::string ranks_text(const Ranks& ranks);

/// Whether a host range of this name lasts until other ranks have got there, as MPI_Recv does.
bool waits_for_ranks(std::string_view range);

/// Whether such a kernel or range ends at nearly one moment on all ranks that take part.
bool ends_together(Kind kind, std::string_view name);

inline constexpr char missing_ranks_id[] = "missing-ranks";

/// Nothing if all of the job's ranks are present.
std::optional<Notice> missing_ranks(std::int32_t job_size, const Ranks& present);

/// The size of the job that such a notice tells of; 0 if it is another notice.
std::int32_t job_size_in(const Notice& notice);

}  // namespace kernscope::model
