// Runs the target that KERNSCOPE_FUZZ names. Its seeds go into the folder KERNSCOPE_CORPUS.
#include <fmt/core.h>

#include <fstream>

#include "support/process.hpp"
#include "targets/targets.hpp"

namespace kernscope::fuzz {
namespace {

Target chosen;

void choose(const std::string& name) {
  std::string names;
  for (const Target& target : all_targets()) {
    if (target.name == name) chosen = target;
    names += target.name + '\n';
  }
  if (!chosen.name.empty()) return;
  fmt::print("{}", names);
  std::exit(0);
}

void sow(const std::string& folder) {
  int number = 0;
  for (const std::string& seed : chosen.seeds()) {
    std::ofstream(fmt::format("{}/seed-{}", folder, ++number), std::ios::binary) << seed;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  choose(variable("KERNSCOPE_FUZZ"));
  if (const std::string folder = variable("KERNSCOPE_CORPUS"); !folder.empty()) sow(folder);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  chosen.accepts({bytes, size});
  return 0;
}

}  // namespace kernscope::fuzz
