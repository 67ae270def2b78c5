/* Uses the C interface, and no CUDA. */
#include <kernscope/kernscope.h>
#include <stdio.h>

static int evaluated = 0;

static int costly(void) {
  ++evaluated;
  return 1000;
}

static int count_call(void* calls, int64_t size) {
  (void)size;
  return ++*(int*)calls == 5;
}

int main(void) {
  kernscope_timer_row row = {0};
  kernscope_bench_result result;
  int calls = 0;

  kernscope_phase_begin("all");
  kernscope_timer* timer = kernscope_timer_begin("step", KERNSCOPE_DEFAULT_STREAM);
  kernscope_note_integer("edges", costly());
  kernscope_timer_end(timer);
  const double gpu_ns = kernscope_timer_gpu_ns(timer);
  kernscope_timer_host_ns(timer);
  kernscope_timer_release(timer);
  kernscope_phase_end();

  const size_t rows = kernscope_timers_rows(&row, 1);
  const int failed = kernscope_bench("count", count_call, &calls, NULL, 0, NULL, &result);
  kernscope_free(kernscope_bench_table("count", &result, 1));
  kernscope_timers_reset();
  printf("evaluated %d, rows %d, gpu %d, rate %d, calls %d, failed %d, aborted %d\n", evaluated,
         (int)rows, gpu_ns == gpu_ns, row.edges_per_second > 0, calls, failed,
         result.status == KERNSCOPE_BENCH_ABORTED);
  return 0;
}
