// libscenario.so stands in for a GPU framework under Python, Java and Julia.

#include "gpu.cuh"

using namespace scenario;

void scenario::start_measuring() {}

extern "C" {

void gpu_warm_up() {
  warm_up();
}

void gpu_launch(int microseconds) {
  spin<<<full_grid, threads>>>(microseconds * us);
}

void gpu_read_back() {
  READ_BACK();
}

// JNI passes an environment and a class first. Neither is used, so no JDK is needed to build this.

void Java_WrongPhase_warmUp(void*, void*) {
  gpu_warm_up();
}

void Java_WrongPhase_launch(void*, void*, int microseconds) {
  gpu_launch(microseconds);
}

void Java_WrongPhase_readBack(void*, void*) {
  gpu_read_back();
}
}
