// What a row is called where it has one column for that. These have not been through `printable`.
#pragma once

#include <string>

#include "analysis/summary.hpp"

namespace kernscope::report {

/// "memcpy HtoD, pageable".
std::string row_name(const analysis::Transfers& row);

/// "forward", "MPI_Send (MPI)", "train (unfinished)".
std::string row_name(const analysis::RangeTimes& row);

/// Indented by its depth.
std::string row_name(const analysis::Phase& phase);

/// "0 RTX 4090".
std::string row_name(const analysis::DeviceUse& use);

/// "loop x 6,262".
std::string row_name(const analysis::Loop& loop);

/// "set-up", "loop x 6,262".
std::string row_name(const analysis::Summary& summary, const analysis::RunPart& part);

inline const std::string& row_name(const analysis::CallTimes& row) {
  return row.name;
}

inline const std::string& row_name(const analysis::KernelTimes& row) {
  return row.short_name;
}

/// Without the maker's brands: "RTX 4090". Empty if unknown.
std::string model_name(const model::Device& device);

}  // namespace kernscope::report
