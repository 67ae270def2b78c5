/* What libkernscope.so offers its Python, Julia and Java layers, beyond kernscope.h.
 * It may change with any release. */
#ifndef KERNSCOPE_LAYERS_H
#define KERNSCOPE_LAYERS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Phases for coroutines and tasks, which may end out of turn. Leaving ends the thread's innermost
 * phase with that key, if there is one. Those begun since are cut there, and go on one level up. */
void kernscope_phase_enter(const char* name, uintptr_t key);
void kernscope_phase_leave(uintptr_t key);

/* Whether a profiler listens to phases. */
int kernscope_is_profiled(void);

/* Whether the program has a CUDA context, so that asking a framework for its stream starts none. */
int kernscope_has_context(void);

/* For a running process: loads the tracing library, which joins the session that the environment
 * names. Call it before each capture, holding Python's GIL. Returns null, or why it failed. */
const char* kernscope_recorder_attach(const char* library);

/* Waits for the GPUs, and has the tracing library hand over all that it holds. */
void kernscope_recorder_flush(void);

#ifdef __cplusplus
}
#endif

#endif
