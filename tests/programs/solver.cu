// solver MORE FILE: for a file that holds N, `solve` lasts 10 ms plus N times MORE ms.

#include <fstream>
#include <kernscope/kernscope.hpp>

#include "spin.cuh"

int main(int argc, char** argv) {
  int size = 0;
  if (argc != 3 || !(std::ifstream(argv[2]) >> size)) {
    std::fprintf(stderr, "no size\n");
    return 4;
  }
  kernscope::note("vertices", 10);
  kernscope::note("edges", 100 * size);
  spin<<<1, 1>>>(us);
  CHECK(cudaDeviceSynchronize());
  {
    // It has no sync, so only its synchronized time shows the work.
    const kernscope::Phase phase{"solve"};
    spin<<<1, 1>>>((10 + size * std::atoi(argv[1])) * ms);
  }
  CHECK(cudaDeviceSynchronize());
  std::printf("size: %d\nmore: %s\n", size, argv[1]);
}
