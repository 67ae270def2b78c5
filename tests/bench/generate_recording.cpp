#include <cstdio>
#include <cstdlib>
#include <exception>

#include "generated_recording.hpp"

int main(int count, char** arguments) {
  char* rest = nullptr;
  const std::int64_t events = count == 3 ? std::strtoll(arguments[1], &rest, 10) : 0;
  if (events <= 0 || *rest != '\0') {
    std::fputs("usage: generate_recording EVENTS FILE\n", stderr);
    return 2;
  }
  try {
    kernscope::testing::generate_recording(events, arguments[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", arguments[2], error.what());
    return 1;
  }
}
