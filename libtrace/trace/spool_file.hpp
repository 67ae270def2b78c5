// This process's file in the spool. It is created on first use, so that a process which touches
// neither CUDA nor NVTX costs nothing.
#pragma once

#include "spool/layout.hpp"

namespace kernscope::trace {

/// Notes the spool's folder, before the program can clear its environment.
void remember_session(const char* folder);

bool has_session_folder();
const char* session_folder();

/// For reading and writing. Negative on failure.
int open_in_spool(const char* name, int flags);

/// Null if there is none, or it has ended.
spool::Session* session();

bool collector_is_alive();

/// Null if this process cannot record.
spool::ProcessHeader* process_header();

/// Whether that has been asked for, with success.
bool has_spool_file();

/// An empty chunk for this writer. Null if the spool is full or closed.
spool::Chunk* take_chunk(std::uint32_t writer, std::int32_t thread);

/// Counts a record that found no chunk, if the collector still wants any.
void count_dropped_record();

/// Safe in a signal handler. Without an exit code, that is negative.
void note_departure(spool::Departure how, int exit_code = -1);

/// The child of a fork starts a file of its own, if it ever needs one.
void forget_spool_file_after_fork();

/// Lets the collector know which of a job's ranks are on this machine.
void announce_rank();

}  // namespace kernscope::trace
