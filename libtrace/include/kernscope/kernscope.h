/* The C interface of libkernscope.so: phases, timers, notes and benchmarks (docs/timers.md).
 * Link with -lkernscope. Any thread may call any function, and text is copied during the call.
 * A stream is a cudaStream_t or a CUstream. A number that was not measured is NaN.
 * With KERNSCOPE_DISABLE defined, all of it does nothing and needs no library. */
#ifndef KERNSCOPE_KERNSCOPE_H
#define KERNSCOPE_KERNSCOPE_H

#include <stddef.h>
#include <stdint.h>

/* What stream 0 means in this source file. To the library, null is the legacy default stream. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define KERNSCOPE_DEFAULT_STREAM ((void*)2)
#else
#define KERNSCOPE_DEFAULT_STREAM ((void*)1)
#endif

typedef struct kernscope_timer kernscope_timer;

/* All finished timers of one name within one parent. `step#7` counts as `step`. */
typedef struct kernscope_timer_row {
  const char* name; /* Lives as long as the process. */
  int64_t depth;    /* Its parent is the last earlier row of a smaller depth. */
  int64_t calls;
  int64_t gpu_calls;       /* Those that have a GPU time. */
  int64_t late_calls;      /* Of these, begun before their context was current. */
  int64_t captured_calls;  /* No GPU time: a graph was being captured. */
  int64_t pool_full_calls; /* No GPU time: too many timers were in flight. */
  int64_t lost_calls;      /* No GPU time: their context failed, was gone or was out of reach. */
  int64_t too_fast_calls; /* Their bytes over their GPU time is over ten times the memory's peak. */
  double host_ns, gpu_ns; /* Sums. */
  double gpu_min_ns, gpu_max_ns;
  double bytes_per_second, edges_per_second;
} kernscope_timer_row;

/* All zeros gives the defaults. */
typedef struct kernscope_bench_options {
  void* stream;         /* All timed work must be on it, or joined to it. */
  double max_noise;     /* The relative standard deviation to stop at; 0.005. */
  double min_seconds;   /* Of sampling, for each size; 0.5. */
  double max_seconds;   /* 15. */
  int32_t min_samples;  /* 10. */
  int32_t warm_ups;     /* 3. */
  int32_t cold_l2;      /* Overwrite the L2 cache before each sample. */
  int32_t with_latency; /* Never hold the stream, so that GPU time includes launch latency. */
  int32_t quiet;        /* Print no table. */
} kernscope_bench_options;

/* Why a benchmark ended. From KERNSCOPE_BENCH_NOT_RUN on, it has no figures. */
enum {
  KERNSCOPE_BENCH_QUIET,        /* The noise fell to max_noise. */
  KERNSCOPE_BENCH_STEADY,       /* The noise is higher, and has stopped changing. */
  KERNSCOPE_BENCH_OUT_OF_TIME,  /* Neither, within max_seconds or 100,000 samples. */
  KERNSCOPE_BENCH_NOT_RUN,      /* Compiled out, or an earlier size failed. */
  KERNSCOPE_BENCH_BAD_ARGUMENT, /* No function, or an option that is negative or NaN. */
  KERNSCOPE_BENCH_ABORTED,      /* The function returned non-zero. */
  KERNSCOPE_BENCH_CAPTURING,
  KERNSCOPE_BENCH_FAILED /* See cuda_error. */
};

typedef struct kernscope_estimate {
  double median_ns;
  double low_ns, high_ns; /* Hold the true median with 95% confidence; need six samples. */
  double noise;           /* The standard deviation over the mean. */
} kernscope_estimate;

typedef struct kernscope_bench_result {
  int64_t size;
  int64_t samples;
  kernscope_estimate host, gpu; /* The call's length on the host; its work's on the stream. */
  double bytes_per_second, edges_per_second;
  double share_of_peak; /* Of the device's memory bandwidth, as a fraction. */
  int32_t status;
  int32_t cuda_error; /* A CUresult. */
  int32_t held;       /* The stream was held, so GPU time leaves out launch latency. */
  int32_t cold_l2;    /* The L2 cache was overwritten before each sample. */
  int32_t
      launch_bound; /* Launching costs over a tenth of the GPU time, here or at a larger size. */
  int32_t no_work;  /* The GPU time is that of an empty stream, so there are no rates. */
} kernscope_bench_result;

/* Enqueues the work once. Non-zero ends the benchmark. */
typedef int (*kernscope_bench_function)(void* user, int64_t size);

#ifndef KERNSCOPE_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* A named NVTX range. Ranges nest, and end on the thread that began them. */
void kernscope_phase_begin(const char* name);
void kernscope_phase_end(void);

/* Attaches a number to the thread's open phase or, outside any, to the run. */
void kernscope_note(const char* name, double value);
void kernscope_note_integer(const char* name, int64_t value);

/* A phase that is also timed, on the host and on the stream. Only kernscope_timer_gpu_ns waits.
 * Each function after kernscope_timer_end ends the timer if it is open, and all accept null. */
kernscope_timer* kernscope_timer_begin(const char* name, void* stream);
void kernscope_timer_end(kernscope_timer* timer);
double kernscope_timer_host_ns(kernscope_timer* timer);
double kernscope_timer_gpu_ns(kernscope_timer* timer);
void kernscope_timer_release(kernscope_timer* timer);

/* The next five wait for the GPU work of the timers that have ended. */
void kernscope_timers_wait(void);
/* Fills at most `capacity` rows, parents first, and returns how many there are. */
size_t kernscope_timers_rows(kernscope_timer_row* rows, size_t capacity);
char* kernscope_timers_table(void); /* For kernscope_free; null without memory. */
void kernscope_timers_print(void);  /* On standard error. */
void kernscope_timers_reset(void);
/* By default, the table prints at exit if a timer has ended since it was last taken. */
void kernscope_timers_print_at_exit(int enabled);

/* Fills one result for each size, or just one if `sizes` is null. `options` may be null.
 * Returns 0 if every result has figures. */
int kernscope_bench(const char* name, kernscope_bench_function function, void* user,
                    const int64_t* sizes, size_t count, const kernscope_bench_options* options,
                    kernscope_bench_result* results);
char* kernscope_bench_table(const char* name, const kernscope_bench_result* results, size_t count);

void kernscope_free(char* text);

#ifdef __cplusplus
}
#endif

#else

#include <math.h>

#define KERNSCOPE_UNEVALUATED(value) ((void)(0 && ((void)(value), 0)))
#define kernscope_phase_begin(name) KERNSCOPE_UNEVALUATED(name)
#define kernscope_phase_end() ((void)0)
#define kernscope_note(name, value) KERNSCOPE_UNEVALUATED(((void)(name), (value)))
#define kernscope_note_integer(name, value) kernscope_note(name, value)
#define kernscope_timer_begin(name, stream) (kernscope_note(name, stream), (kernscope_timer*)0)
#define kernscope_timer_end(timer) KERNSCOPE_UNEVALUATED(timer)
#define kernscope_timer_host_ns(timer) (KERNSCOPE_UNEVALUATED(timer), kernscope_no_time())
#define kernscope_timer_gpu_ns(timer) kernscope_timer_host_ns(timer)
#define kernscope_timer_release(timer) KERNSCOPE_UNEVALUATED(timer)
#define kernscope_timers_wait() ((void)0)
#define kernscope_timers_rows(rows, capacity) (kernscope_note(rows, capacity), (size_t)0)
#define kernscope_timers_table() ((char*)0)
#define kernscope_timers_print() ((void)0)
#define kernscope_timers_reset() ((void)0)
#define kernscope_timers_print_at_exit(enabled) KERNSCOPE_UNEVALUATED(enabled)
#define kernscope_bench(name, function, user, sizes, count, options, results) \
  (kernscope_note(name, (kernscope_note(user, options), function)),           \
   kernscope_bench_disabled(sizes, count, results))
#define kernscope_bench_table(name, results, count) \
  (kernscope_note(name, (results) + (count)), (char*)0)
#define kernscope_free(text) KERNSCOPE_UNEVALUATED(text)

/* A function, so that a result that goes unused raises no warning. */
static inline double kernscope_no_time(void) {
  return NAN;
}

static inline int kernscope_bench_disabled(const int64_t* sizes, size_t count,
                                           kernscope_bench_result* results) {
  const kernscope_estimate none = {NAN, NAN, NAN, NAN};
  for (size_t i = 0; results && i < (sizes ? count : 1); ++i) {
    const kernscope_bench_result result = {sizes ? sizes[i] : 0,    0, none, none, NAN, NAN, NAN,
                                           KERNSCOPE_BENCH_NOT_RUN, 0, 0,    0,    0,   0};
    results[i] = result;
  }
  return 1;
}

#endif

#endif
