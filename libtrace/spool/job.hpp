// Which rank of how large a job a process is, as its launcher says. These variables are all that
// kernscope keeps of the environment.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace kernscope::spool {

/// Each rank leaves an empty file in the spool, even if it never records: this, its rank and size.
inline constexpr char rank_file_prefix[] = "rank-";

struct Membership {
  std::int32_t rank = -1, size = -1;  // -1 if unknown.
};

Membership membership(auto value_of) {
  struct Launcher {
    const char *sign, *rank, *size;
  };
  // The innermost first: Slurm starts mpirun or torchrun. A RANK without torchrun's LOCAL_RANK may
  // be a container's, which all of mpirun's ranks in it inherit.
  constexpr Launcher launchers[] = {
      {"LOCAL_RANK", "RANK", "WORLD_SIZE"},
      {nullptr, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {nullptr, "PMI_RANK", "PMI_SIZE"},
      {nullptr, "RANK", "WORLD_SIZE"},
      {nullptr, "PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
      {nullptr, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
  };
  const auto number = [&](const char* name) -> std::int32_t {
    const char* value = value_of(name);
    if (value == nullptr || *value < '0' || *value > '9') return -1;
    char* end = nullptr;
    const long long parsed = std::strtoll(value, &end, 10);
    return *end == '\0' && parsed < INT32_MAX ? static_cast<std::int32_t>(parsed) : -1;
  };
  for (const auto& [sign, rank, size] : launchers) {
    if (number(rank) >= 0 && (sign == nullptr || number(sign) >= 0)) {
      return {number(rank), number(size)};
    }
  }
  return {};
}

}  // namespace kernscope::spool
