// What the scenarios share. None of it knows of kernscope.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace scenario {

using Table = std::map<std::string_view, void (*)()>;

Table timer_scenarios();
Table gap_scenarios();
Table graph_scenarios();
Table phase_scenarios();

/// The second word of the command line, which picks another form of the scenario.
inline std::string_view form;

inline bool is_fixed() {
  return form == "fixed";
}

/// Keeps this thread busy. Like the next, it asks the kernel for the time, which is no clock read
/// that a profiler could take for a timer.
void host_work(std::uint64_t ns);

/// The program ends by printing the time since this call, which is how a saving is measured.
void start_measuring();

}  // namespace scenario
