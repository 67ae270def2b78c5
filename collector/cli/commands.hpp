// Each command returns its exit code, or throws an Error.
#pragma once

#include "cli/arguments.hpp"

namespace kernscope::cli {

/// Returns only if the program could not be started.
int run_record(const Arguments& arguments);

int run_report(const Arguments& arguments);
int run_import(const Arguments& arguments);
int run_export(const Arguments& arguments);
int run_compare(const ContrastArguments& arguments);
int run_sweep(const ContrastArguments& arguments);
int run_doctor(const Arguments& arguments);

}  // namespace kernscope::cli
