#include "trace/phase_sync.hpp"

#include <dlfcn.h>

#include "trace/cupti_library.hpp"
#include "trace/graph_capture.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {
namespace {

// Unlike the runtime's, the driver's sync never creates a context and sets no last error.
int (*synchronize_context)() = nullptr;

// Syncs share it, and a capture that begins waits for those under way.
pthread_rwlock_t syncing = PTHREAD_RWLOCK_INITIALIZER;
constinit std::atomic<int> captures_beginning{0};

}  // namespace

void prepare_phase_sync() {
  if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    synchronize_context = reinterpret_cast<int (*)()>(dlsym(driver, "cuCtxSynchronize"));
  }
  dlerror();
}

void sync_for_phase(ThreadState& thread) {
  if (thread.last_context == nullptr || thread.call.function != nullptr || !cupti.usable ||
      synchronize_context == nullptr || process_header()->gpu_state != spool::GpuState::recording) {
    return;
  }
  const Unnoticed unnoticed;
  pthread_rwlock_rdlock(&syncing);
  if (captures_beginning == 0 && !is_capturing_any_graph()) {
    thread.in_own_call = true;
    synchronize_context();
    thread.in_own_call = false;
  }
  pthread_rwlock_unlock(&syncing);
}

void suspend_phase_sync() {
  ++captures_beginning;
  pthread_rwlock_wrlock(&syncing);
  pthread_rwlock_unlock(&syncing);
}

void resume_phase_sync() {
  --captures_beginning;
}

}  // namespace kernscope::trace
