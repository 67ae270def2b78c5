// The sums of all timers, as a tree of names.
#pragma once

#include <span>

#include "kernscope/kernscope.h"
#include "timers/basics.hpp"

namespace kernscope::timers {

struct Row;

/// What became of a timer's GPU time.
enum class Outcome : std::uint8_t { no_gpu, pending, measured, captured, pool_full, lost };

/// Rows are never freed. Past a limit, or without memory, new names share one row.
Row& find_row(Row* parent, const char* name);

void count_call(Row& row, Outcome outcome, double host_ns, Amounts amounts);

/// For a call that was counted as pending. Until then it passes for lost.
void add_gpu_time(Row& row, double gpu_ns, bool late, bool too_fast, Amounts amounts);

/// Parents first. Returns how many there are, which may be more than fit.
std::size_t copy_rows(std::span<kernscope_timer_row> rows);

/// Whether a call has been counted since the rows were last copied or cleared.
bool has_unseen_calls();

void clear_rows();
void clear_rows_after_fork();

}  // namespace kernscope::timers
