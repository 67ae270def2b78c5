#pragma once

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
                    const std::string& spool_folder, const SignalInbox& inbox);

/// Lets go of standard input and output, so that a pipe closes when the program closes it.
void release_standard_streams(bool keep_output = false);

}  // namespace kernscope::record
