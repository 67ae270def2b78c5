#include <nvtx3/nvToolsExt.h>

#include <cstdio>

int runtime_version();

int main() {
  nvtxMarkA("old");
  std::printf("%d\n", runtime_version());
  return 5;
}
