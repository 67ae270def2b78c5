#include "trace/spool_file.hpp"

#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "spool/job.hpp"
#include "trace/guest.hpp"
#include "trace/preload.hpp"
#include "trace/sandbox.hpp"

namespace kernscope::trace {
namespace {

using spool::ChunkState;

// No descriptor is kept: programs close ones that they do not know, and reuse the numbers.
struct State {
  Mutex mutex;
  char folder[PATH_MAX - 32];
  char path[PATH_MAX];
  bool tried_session, tried_file;
  std::atomic<spool::Session*> session;
  std::atomic<spool::ProcessHeader*> header;
  spool::Chunk* segments[spool::max_chunks / spool::chunks_per_segment];
};

constinit State state{};

int open_session_file() {
  return open_in_spool(spool::session_file, 0);
}

void* map_shared(int file, std::size_t offset, std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file,
                      static_cast<off_t>(offset));
  return memory != MAP_FAILED ? memory : nullptr;
}

// Writing to a mapped hole on a full disk raises SIGBUS, and passing the size limit SIGXFSZ.
void* extend_and_map(int file, std::size_t offset, std::size_t size) {
  rlimit limit{};
  const bool too_large = getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur;
  do {
    errno = too_large ? EFBIG
                      : posix_fallocate(file, static_cast<off_t>(offset), static_cast<off_t>(size));
  } while (errno == EINTR);
  return errno == 0 ? map_shared(file, offset, size) : nullptr;
}

spool::Session* session_locked() {
  if (state.tried_session || state.folder[0] == '\0') return state.session;
  state.tried_session = true;
  const int file = open_session_file();
  if (file < 0) {
    // One that outlives the recording has nothing to complain of, nor has a helper in a sandbox.
    if (errno != ENOENT && errno != ENOSYS)
      warn_once("not recording process %d: %s: %m", getpid(), state.folder);
    return nullptr;
  }
  auto* mapped = static_cast<spool::Session*>(map_shared(file, 0, sizeof(spool::Session)));
  close(file);
  if (mapped != nullptr && mapped->layout != spool::layout_id) {
    warn_once("not recording: %s and the kernscope command are of different versions",
              spool::library_name);
    return nullptr;
  }
  return state.session = mapped;
}

spool::ProcessHeader* create_file() {
  char draft[PATH_MAX];
  const int length = std::snprintf(draft, sizeof draft, "%s/new-XXXXXX", state.folder);
  const int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0) return nullptr;
  // The mapping keeps the lock after the file is closed, until this process exits or execs.
  auto* header = static_cast<spool::ProcessHeader*>(
      flock(file, LOCK_EX) == 0 ? extend_and_map(file, 0, sizeof(spool::ProcessHeader)) : nullptr);
  const int cause = errno;
  close(file);
  errno = cause;
  if (header == nullptr) return nullptr;

  header->layout = spool::layout_id;
  header->pid = getpid();
  header->rank = spool::membership(environment_value).rank;
  std::snprintf(header->name, sizeof header->name, "%s", program_invocation_short_name);
  std::snprintf(state.path, sizeof state.path, "%s/%s%.6s", state.folder, spool::process_prefix,
                draft + length - 6);
  return std::rename(draft, state.path) == 0 ? header : nullptr;
}

spool::ProcessHeader* header_locked() {
  if (state.tried_file) return state.header;
  state.tried_file = true;
  spool::Session* shared = session_locked();
  if (shared == nullptr || shared->closed) return nullptr;
  state.header = create_file();
  if (state.header == nullptr && !shared->closed) {
    ++shared->failed_processes;
    warn_once("not recording process %d: %s: %m", getpid(), state.folder);
  }
  note_unseen_ending(false);  // Whatever seccomp filter it has, that lets it record.
  return state.header;
}

std::uint32_t chunk_limit(const spool::Session& shared) {
  constexpr std::uint32_t unattended_limit = (256 << 20) / spool::chunk_bytes;
  const std::uint32_t limit = shared.chunk_limit;
  if (shared.chunks_in_files >= limit || collector_is_alive()) return limit;
  warn_once("the collector has died; the next kernscope command recovers what fits the spool");
  return std::min(limit, unattended_limit);
}

bool add_segment(spool::ProcessHeader& header) {
  const std::uint32_t count = header.chunk_count;
  const int file = open(state.path, O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  void* segment =
      extend_and_map(file, sizeof header + count * spool::chunk_bytes, spool::segment_bytes);
  close(file);
  if (segment == nullptr) return false;
  state.segments[count / spool::chunks_per_segment] = static_cast<spool::Chunk*>(segment);
  header.chunk_count = count + spool::chunks_per_segment;
  return true;
}

bool grow(spool::Session& shared, spool::ProcessHeader& header) {
  if (header.chunk_count == spool::max_chunks) return false;
  // Files do not shrink, so one process's flood must not shut out those that start later.
  const std::uint32_t limit = chunk_limit(shared) * (header.chunk_count == 0 ? 2 : 1);
  if ((shared.chunks_in_files += spool::chunks_per_segment) <= limit && add_segment(header)) {
    return true;
  }
  shared.chunks_in_files -= spool::chunks_per_segment;
  return false;
}

}  // namespace

void remember_session(const char* folder) {
  std::snprintf(state.folder, sizeof state.folder, "%s", folder);
}

int open_in_spool(const char* name, int flags) {
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%s/%s", state.folder, name);
  return open(path, O_RDWR | O_CLOEXEC | flags);
}

void announce_rank() {
  const auto [rank, size] = spool::membership(environment_value);
  if (rank < 0 || !has_session_folder()) return;
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%s/%s%d-%d", state.folder, spool::rank_file_prefix, rank, size);
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0) close(file);
}

bool has_session_folder() {
  return state.folder[0] != '\0';
}

const char* session_folder() {
  return state.folder;
}

spool::Session* session() {
  const Unnoticed unnoticed;
  const Locked locked(state.mutex);
  return session_locked();
}

bool collector_is_alive() {
  const int file = open_session_file();
  if (file < 0) return errno != ENOENT;
  const bool alive = flock(file, LOCK_SH | LOCK_NB) != 0;
  close(file);
  return alive;
}

spool::ProcessHeader* process_header() {
  if (spool::ProcessHeader* header = state.header) return header;
  const Unnoticed unnoticed;
  const Locked locked(state.mutex);
  return header_locked();
}

bool has_spool_file() {
  return state.header != nullptr;
}

spool::Chunk* take_chunk(std::uint32_t writer, std::int32_t thread) {
  const Unnoticed unnoticed;
  const Locked locked(state.mutex);
  spool::ProcessHeader* header = header_locked();
  if (header == nullptr || state.session.load()->closed) return nullptr;

  // The lowest free chunk is the likeliest to be in the cache still.
  const auto* states = reinterpret_cast<const char*>(header->chunk_states);
  const std::size_t index = strnlen(states, header->chunk_count);
  if (index == header->chunk_count && !grow(*state.session, *header)) return nullptr;
  std::atomic_thread_fence(std::memory_order_acquire);

  spool::Chunk& chunk =
      state.segments[index / spool::chunks_per_segment][index % spool::chunks_per_segment];
  chunk.sequence = header->last_sequence + 1;
  chunk.writer = writer;
  chunk.thread = thread;
  chunk.used = chunk.saved = 0;
  chunk.call_start = 0;
  chunk.seal = spool::Seal::open;
  header->chunk_states[index] = ChunkState::taken;
  header->last_sequence = chunk.sequence;
  return &chunk;
}

void count_dropped_record() {
  spool::ProcessHeader* header = state.header;
  if (header != nullptr && !state.session.load()->closed) ++header->dropped_by_spool;
}

void note_departure(spool::Departure how, int exit_code) {
  if (must_keep_still()) return;
  // The child of a vfork shares its parent's header.
  spool::ProcessHeader* header = state.header;
  if (header != nullptr && header->pid == getpid()) header->departure = how;
  spool::Session* shared = state.session;
  if (exit_code >= 0 && shared != nullptr && shared->program == getpid()) {
    shared->program_exit_code = exit_code;
  }
}

void forget_spool_file_after_fork() {
  state.mutex.reset();
  state.tried_file = false;
  state.tried_session = state.session != nullptr;
  spool::ProcessHeader* header = state.header.exchange(nullptr);
  if (header == nullptr) return;
  // Left mapped, the file would stay locked, and the parent would seem to live on.
  for (spool::Chunk*& segment : state.segments) {
    if (segment == nullptr) break;
    munmap(segment, spool::segment_bytes);
    segment = nullptr;
  }
  munmap(header, sizeof *header);
}

}  // namespace kernscope::trace
