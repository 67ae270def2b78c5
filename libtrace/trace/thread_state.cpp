#include "trace/thread_state.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <utility>

#include "trace/clock_reads.hpp"
#include "trace/sampling.hpp"
#include "trace/sandbox.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {
namespace {

constinit Mutex control_mutex;
constinit Writer control_writer;
constinit std::atomic<std::uint32_t> last_writer_id{spool::control_writer};
constinit std::atomic<bool> has_no_session{false};

pthread_key_t exit_key;
bool has_exit_key = false;

void start_writer(ThreadState& state) {
  state.writer.start(++last_writer_id, static_cast<std::int32_t>(syscall(SYS_gettid)));
}

void end_thread(void* /*unused*/) {
  if (must_keep_still()) return;
  flush_clock_reads();
  Busy::for_good();
  release_clock_reads();
  stop_sampling();
  if (ThreadState* state = std::exchange(detail::thread_state, nullptr)) {
    if (state->capture_depth >= 0) switch_capture(state->now(), false, true);
    state->writer.finish();
    unmap(state, sizeof *state);
  }
}

}  // namespace

constinit thread_local ThreadState* detail::thread_state
    __attribute__((tls_model("initial-exec"))) = nullptr;

ThreadState* detail::start_thread() {
  if (has_no_session.load(std::memory_order_relaxed)) return nullptr;
  const spool::Session* shared = session();
  if (shared == nullptr) {
    has_no_session = true;
    return nullptr;
  }
  const Unnoticed unnoticed;
  const Busy busy;
  void* memory = map_zeros(sizeof(ThreadState));
  if (memory == nullptr) return nullptr;
  auto* state = new (memory) ThreadState;
  state->sync_depth = shared->sync_depth;
  state->ticks_are_tsc = shared->ticks_are_tsc;
  state->capture_range_hash = shared->capture_range_hash;
  start_writer(*state);
  watch_for_thread_end();
  return thread_state = state;
}

void create_thread_end_key() {
  has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

void watch_for_thread_end() {
  if (has_exit_key) pthread_setspecific(exit_key, &exit_key);
}

Control::Control() : locked_(control_mutex) {}

Writer* Control::operator->() const {
  return &control_writer;
}

void switch_capture(spool::Tick tick, bool on, bool by_range) {
  using spool::CaptureSwitch;
  const auto flags = static_cast<std::uint8_t>((on ? CaptureSwitch::on : 0) |
                                               (by_range ? CaptureSwitch::by_range : 0));
  Control()->write(CaptureSwitch{{.type = spool::Type::capture_switch, .flags = flags}, tick});
}

void report_problem(spool::Problem::What what, const char* format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  Control()->write_named(spool::Problem{{.type = spool::Type::problem}, what}, HashedText(text));
}

void restart_threads_after_fork() {
  control_mutex.reset();
  control_writer.start(spool::control_writer, 0);
  if (ThreadState* state = detail::thread_state) {
    state->capture_depth = -1;
    start_writer(*state);
  }
}

}  // namespace kernscope::trace
