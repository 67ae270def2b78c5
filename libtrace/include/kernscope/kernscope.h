/* The C interface of libkernscope.so: phases and notes. Link with -lkernscope.
 * It needs no CUDA header. Every function may be called from any thread, and copies its text. */
#ifndef KERNSCOPE_KERNSCOPE_H
#define KERNSCOPE_KERNSCOPE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A named NVTX range. Ranges nest, and end on the thread that began them. */
void kernscope_phase_begin(const char* name);
void kernscope_phase_end(void);

/* Attaches a number to the thread's open phase or, outside any, to the run. */
void kernscope_note(const char* name, double value);
void kernscope_note_integer(const char* name, int64_t value);

#ifdef __cplusplus
}
#endif

#endif
