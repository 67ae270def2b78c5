// Each target hands any bytes to one reader, and what that accepts to all that comes after it.
// A clear refusal is a pass. A crash, a hang and any other exception are faults.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "model/recording.hpp"

namespace kernscope::fuzz {

struct Target {
  std::string name;
  std::function<bool(std::string_view input)> accepts;
  std::function<std::vector<std::string>()> seeds;  // It accepts each of them.
};

std::vector<Target> all_targets();

Target kineto_target();
Target nsys_target();
Target nvprof_target();
Target recording_target();
Target events_target();
Target spool_target();
Target graph_target();

/// Analyses it, writes every report and the export, and looks all round its timeline.
void use_in_every_way(model::Recording recording);

/// Opens a file of these bytes as the command does, and uses it in every way. False if refused.
bool accepts_file(const std::string& path);

/// Writes a file in a folder that lasts as long as the process, and returns its path.
std::string scratch_file(std::string_view name, std::string_view contents);

std::string newest_fixture();

/// A number that is small, or close to a limit of some width, by the low bits of `choice`.
std::int64_t telling_number(std::uint16_t choice);

/// Takes a struct off the front of the input. What is missing is zeros.
template <typename Plain>
Plain take(std::string_view& input) {
  Plain plain{};
  const std::size_t size = input.copy(reinterpret_cast<char*>(&plain), sizeof plain);
  input.remove_prefix(size);
  return plain;
}

template <typename Plain>
std::string bytes_of(const Plain& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

}  // namespace kernscope::fuzz
