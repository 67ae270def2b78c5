// The start, the forks and the endings of a process. _exit runs no exit handler, so when this
// library is preloaded it stands in for that, to save what CUPTI still holds.

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>

#include "trace/clock_hooks.hpp"
#include "trace/clock_reads.hpp"
#include "trace/cupti_library.hpp"
#include "trace/exec_hooks.hpp"
#include "trace/fatal_signals.hpp"
#include "trace/flusher.hpp"
#include "trace/nvtx_text.hpp"
#include "trace/preload.hpp"
#include "trace/python_clocks.hpp"
#include "trace/python_stack.hpp"
#include "trace/sampling.hpp"
#include "trace/sandbox.hpp"
#include "trace/spool_file.hpp"
#include "trace/thread_state.hpp"
#include "trace/unwinder.hpp"
#include "trace/user_ticks.hpp"

namespace kernscope::trace {
namespace {

struct NextFunctions {
  decltype(&::dlclose) dlclose;
  decltype(&::_exit) exit;
};

constinit NextFunctions next_functions{};

// Another library's constructor may exit before ours has run.
const NextFunctions& next() {
  if (next_functions.exit == nullptr) {
    find_next(next_functions.dlclose, "dlclose");
    find_next(next_functions.exit, "_exit");
  }
  return next_functions;
}

[[noreturn]] void exit_now(int code) {
  flush_for_good();
  note_departure(spool::Departure::other_exit, code & 0xff);
  await_collector(code);
  next().exit(code);
  __builtin_unreachable();
}

void after_exit_handlers(int code, void* /*unused*/) {
  note_departure(code == 0 ? spool::Departure::clean_exit : spool::Departure::other_exit,
                 code & 0xff);
  await_collector(code);
}

void in_forked_child() {
  const Unnoticed unnoticed;
  // CUPTI's own threads are gone, and a call to it would hang.
  const bool had_cuda = cupti.usable;
  cupti.usable = false;
  forget_spool_file_after_fork();
  restart_threads_after_fork();
  forget_clock_reads_after_fork();
  unlock_texts_after_fork();
  restart_sampling_after_fork(!had_cuda && !must_keep_still());
}

// NVTX's first call opens this library, and a child that is forked meanwhile hangs in NVTX. Only
// the first dlopen of a library allocates, which makes it wait for a fork that is under way.
void open_before_nvtx_does() {
  const char* path = environment_value("NVTX_INJECTION64_PATH");
  if (path == nullptr || std::strstr(path, spool::library_name) == nullptr) return;
  if (dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == nullptr) dlerror();  // Not the program's error.
}

void watch_the_program() {
  open_before_nvtx_does();
  remember_program_path();
  // If the driver or NVTX has loaded this library, Python runs already, and its clocks stay unseen.
  if (recognise_python()) watch_python_clocks();
  start_timer_audit();
  start_sampling();
}

__attribute__((constructor)) void on_load() {
  const Unnoticed unnoticed;
  next();
  remember_standard_error();
  find_real_clocks();
  prepare_tick_hooks();
  prepare_signal_hooks();
  prepare_sandbox_hook();
  create_thread_end_key();
  pthread_atfork(nullptr, nullptr, in_forked_child);
  start_collector_if_preloaded();
  prepare_exec_hooks();
  if (has_session_folder()) watch_the_program();
  // Registered this early, it runs after all of the program's handlers and destructors.
  on_exit(after_exit_handlers, nullptr);
}

}  // namespace
}  // namespace kernscope::trace

using kernscope::trace::next;

// Another module may take the place of this one as soon as it is gone.
KERNSCOPE_EXPORT int dlclose(void* module) noexcept {
  kernscope::trace::forget_unloaded_code();
  const int result = next().dlclose(module);
  kernscope::trace::forget_unloaded_code();
  return result;
}

KERNSCOPE_EXPORT void _exit(int code) {
  kernscope::trace::exit_now(code);
}

KERNSCOPE_EXPORT void _Exit(int code) noexcept {
  kernscope::trace::exit_now(code);
}
