// The tables of a .kscope file. Each row type names its columns once, in `fields`, and the SQL
// that creates, writes and reads the table follows from that.
#pragma once

#include <string_view>

#include "model/block.hpp"

namespace kernscope::store {

/// The events table and the documented views.
extern const std::string_view events_and_views_sql;

inline constexpr std::string_view job_table = "_job";  // Format 1 lacks it.

/// Calls `field(column, member)` for each column of the row, const or not.
template <typename Row, typename Visitor>
void fields(Row& row, Visitor&& field) {
  using Plain = std::remove_const_t<Row>;
#define KERNSCOPE_FIELD(member) field(#member, row.member)
  if constexpr (std::is_same_v<Plain, std::string>) {
    field("text", row);
  } else if constexpr (std::is_same_v<Plain, model::Run>) {
    KERNSCOPE_FIELD(source), KERNSCOPE_FIELD(command), KERNSCOPE_FIELD(host);
    KERNSCOPE_FIELD(ending), KERNSCOPE_FIELD(origin_unix_ns);
    field("start_ns", row.start), field("end_ns", row.end);
    KERNSCOPE_FIELD(dropped), KERNSCOPE_FIELD(simulated), KERNSCOPE_FIELD(finished);
    KERNSCOPE_FIELD(collector), KERNSCOPE_FIELD(program), KERNSCOPE_FIELD(millicpus);
  } else if constexpr (std::is_same_v<Plain, model::Label>) {
    KERNSCOPE_FIELD(kind), KERNSCOPE_FIELD(name), KERNSCOPE_FIELD(flags);
    KERNSCOPE_FIELD(grid_y), KERNSCOPE_FIELD(grid_z);
    KERNSCOPE_FIELD(block_x), KERNSCOPE_FIELD(block_y), KERNSCOPE_FIELD(block_z);
    KERNSCOPE_FIELD(registers), KERNSCOPE_FIELD(static_shared), KERNSCOPE_FIELD(dynamic_shared);
    KERNSCOPE_FIELD(direction), KERNSCOPE_FIELD(source), KERNSCOPE_FIELD(target);
    KERNSCOPE_FIELD(source_device), KERNSCOPE_FIELD(target_device);
    KERNSCOPE_FIELD(result), KERNSCOPE_FIELD(context), KERNSCOPE_FIELD(stream);
    KERNSCOPE_FIELD(domain), KERNSCOPE_FIELD(site);
  } else if constexpr (std::is_same_v<Plain, model::Site>) {
    KERNSCOPE_FIELD(file), KERNSCOPE_FIELD(line), KERNSCOPE_FIELD(function),
        KERNSCOPE_FIELD(caller), KERNSCOPE_FIELD(ordinal);
  } else if constexpr (std::is_same_v<Plain, model::Track>) {
    KERNSCOPE_FIELD(lane), KERNSCOPE_FIELD(process), KERNSCOPE_FIELD(thread);
    KERNSCOPE_FIELD(device), KERNSCOPE_FIELD(context), KERNSCOPE_FIELD(stream);
  } else if constexpr (std::is_same_v<Plain, model::Block>) {
    KERNSCOPE_FIELD(track), KERNSCOPE_FIELD(first_row), KERNSCOPE_FIELD(count);
    KERNSCOPE_FIELD(first_start), KERNSCOPE_FIELD(last_end), KERNSCOPE_FIELD(base_correlation);
  } else if constexpr (std::is_same_v<Plain, model::Process>) {
    KERNSCOPE_FIELD(pid), KERNSCOPE_FIELD(name), KERNSCOPE_FIELD(rank);
    KERNSCOPE_FIELD(cupti), KERNSCOPE_FIELD(api_mode);
    KERNSCOPE_FIELD(call_cost), KERNSCOPE_FIELD(range_cost);
  } else if constexpr (std::is_same_v<Plain, model::Thread>) {
    KERNSCOPE_FIELD(process), KERNSCOPE_FIELD(thread), KERNSCOPE_FIELD(name);
  } else if constexpr (std::is_same_v<Plain, model::Device>) {
    KERNSCOPE_FIELD(number), KERNSCOPE_FIELD(name), KERNSCOPE_FIELD(uuid);
    KERNSCOPE_FIELD(multiprocessors), KERNSCOPE_FIELD(compute_major);
    KERNSCOPE_FIELD(compute_minor), KERNSCOPE_FIELD(memory_bytes);
    KERNSCOPE_FIELD(memory_bandwidth), KERNSCOPE_FIELD(max_threads_per_multiprocessor);
    KERNSCOPE_FIELD(max_blocks_per_multiprocessor), KERNSCOPE_FIELD(registers_per_multiprocessor);
    KERNSCOPE_FIELD(shared_bytes_per_multiprocessor);
  } else if constexpr (std::is_same_v<Plain, model::Conditions>) {
    KERNSCOPE_FIELD(uuid), KERNSCOPE_FIELD(samples), KERNSCOPE_FIELD(clock_mhz);
    KERNSCOPE_FIELD(memory_clock_mhz), KERNSCOPE_FIELD(throttling);
    KERNSCOPE_FIELD(other_processes);
  } else if constexpr (std::is_same_v<Plain, model::Context>) {
    KERNSCOPE_FIELD(process), KERNSCOPE_FIELD(context), KERNSCOPE_FIELD(device);
    KERNSCOPE_FIELD(default_stream);
  } else if constexpr (std::is_same_v<Plain, model::Stream>) {
    KERNSCOPE_FIELD(process), KERNSCOPE_FIELD(context), KERNSCOPE_FIELD(stream);
    KERNSCOPE_FIELD(kind), KERNSCOPE_FIELD(priority), KERNSCOPE_FIELD(name);
  } else if constexpr (std::is_same_v<Plain, model::Window>) {
    field("start_ns", row.start), field("end_ns", row.end);
  } else if constexpr (std::is_same_v<Plain, model::JobEntry>) {
    KERNSCOPE_FIELD(size), KERNSCOPE_FIELD(rank);
  } else {
    static_assert(std::is_same_v<Plain, model::Notice>);
    field("name", row.id), KERNSCOPE_FIELD(text), KERNSCOPE_FIELD(data_missing);
  }
#undef KERNSCOPE_FIELD
}

/// Calls `table(name, rows of each catalog...)` for the tables that only ever grow.
template <typename Visitor, typename... Catalogs>
void growing_tables(Visitor&& table, Catalogs&... catalogs) {
  table("_strings", catalogs.strings...);
  table("_sites", catalogs.sites...);
  table("_labels", catalogs.labels...);
  table("_tracks", catalogs.tracks...);
}

/// The same for the small tables whose rows may change while a recording is written.
template <typename Visitor, typename... Catalogs>
void changing_tables(Visitor&& table, Catalogs&... catalogs) {
  table("_processes", catalogs.processes...);
  table("_threads", catalogs.threads...);
  table("_devices", catalogs.devices...);
  table("_conditions", catalogs.conditions...);
  table("_contexts", catalogs.contexts...);
  table("_streams", catalogs.streams...);
  table("_windows", catalogs.windows...);
  table("_notices", catalogs.notices...);
  table(job_table, catalogs.job...);
}

// An event row holds its start and its correlation as offsets from its block's, which halves them.
// Offsets wrap, so that any pair of 64-bit values has one.
constexpr std::int64_t wrapping_difference(std::int64_t value, std::int64_t base) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(value) - base);
}
constexpr std::int64_t wrapping_sum(std::int64_t base, std::int64_t offset) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + offset);
}

}  // namespace kernscope::store
