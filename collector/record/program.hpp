#pragma once

#include "record/session.hpp"
#include "record/signals.hpp"

#include <string>
#include <vector>

namespace kernscope::record {

/// The running kernscope command.
std::string own_path();

/// The libkernscope_trace.so that belongs to it. Fails if that is missing.
std::string trace_library_path();

/// Starts the command under libtrace, and returns its pid. Throws StartError if it cannot be run.
pid_t start_program(std::vector<std::string> command, const std::string& library,
                    const Session& session, const SignalInbox& inbox);

/// Lets go of standard input and output, so that a pipe closes when the program closes it.
void release_standard_streams(bool keep_output = false);

/// Replaces this process by the program, unrecorded.
[[noreturn]] void become_program(std::vector<std::string> command);

}  // namespace kernscope::record
