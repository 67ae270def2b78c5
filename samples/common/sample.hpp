// The command line that all samples share.
#pragma once

#include <chrono>
#include <kernscope/kernscope.hpp>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/graph.hpp"

namespace samples {

using kernscope::note;
using kernscope::Phase;

struct Options {
  Device device;
  std::string form;
  bool racy = false;
  std::string file, generator;
  int scale = 0;
  std::uint32_t seed = 1;
  int number = 0;  // The value of the sample's own option.
  std::string save;
};

struct Sample {
  struct Number {
    const char *option = nullptr, *meaning = nullptr;
    int initial = 0, least = 0, most = 0;
  };

  const char *name, *purpose;
  void (*run)(const Options&);
  std::vector<std::string> forms = {};  // The first is the default.
  bool can_race = false;
  const char* generator = "rmat";  // Null if it takes no graph.
  int scale = 12;
  Number number = {};
  bool is_tool = false;  // It runs no kernels, and can save its graph.
};

/// Each program defines this, and the shared `main` runs it.
Sample this_sample();

/// The file that was named, or else a generated graph.
EdgeList load_edges(const Options& options);

/// Also prints the graph's size, and notes it for the run.
Graph load_graph(const EdgeList& list, Direction direction = Direction::both);

/// Kernels count with an int. Throws if there are more of these things.
void require_int(std::int64_t count, const char* things);

/// Throws unless the sample's answer is that of its serial reference.
void verify(bool agrees);

/// The phases of a solver that runs twice, as a first launch also loads its kernel.
inline constexpr const char* passes[] = {"warm-up", "solve"};

using Clock = std::chrono::steady_clock;

inline double microseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

}  // namespace samples
