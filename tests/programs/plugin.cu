// A library through which other languages reach CUDA.
#include "spin.cuh"

extern "C" {

void launch_kernel() {
  spin<<<1, 1>>>(100 * us);
}

void wait_for_device() {
  CHECK(cudaDeviceSynchronize());
}

void Java_Timed_launch(void* /*environment*/, void* /*type*/) {
  launch_kernel();
}

void Java_Timed_await(void* /*environment*/, void* /*type*/) {
  wait_for_device();
}

}  // extern "C"
