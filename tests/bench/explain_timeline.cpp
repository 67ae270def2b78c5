// Does the analysis that the viewer runs in the background, so that it can be timed as a command.

#include <cstdio>
#include <exception>

#include "store/store.hpp"
#include "timeline/timeline.hpp"

int main(int count, char** arguments) {
  using namespace kernscope;
  if (count != 2) {
    std::fputs("usage: explain_timeline FILE\n", stderr);
    return 2;
  }
  try {
    const auto recording = std::make_shared<model::Recording>(store::open(arguments[1]));
    timeline::explained_timeline(*timeline::plain_timeline(recording));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", arguments[1], error.what());
    return 1;
  }
}
