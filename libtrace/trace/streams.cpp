#include "trace/streams.hpp"

#include "trace/cupti_library.hpp"

namespace kernscope::trace {
namespace {

struct LiveStream {
  void* handle;
  void* context;
  LiveStream* next;
};

constexpr std::size_t bucket_count = 1024;

constinit Mutex mutex;
LiveStream* buckets[bucket_count];

// Handles are reused, so each change outdates what every thread has cached.
constinit std::atomic<std::uint32_t> generation{1};
constinit std::atomic<bool> destroyed_any_context{false};

std::size_t spread(const void* handle) {
  return reinterpret_cast<std::uintptr_t>(handle) * 0x9e3779b97f4a7c15 >> 40;
}

void* context_of_live_stream(void* handle) {
  const Locked locked(mutex);
  const LiveStream* stream = buckets[spread(handle) % bucket_count];
  while (stream != nullptr && stream->handle != handle) stream = stream->next;
  return stream != nullptr ? stream->context : nullptr;
}

bool is_default(void* handle) {
  return handle == legacy_stream || handle == per_thread_stream;
}

StreamId ask_cupti(const ThreadState& thread, void* handle) {
  std::uint32_t context = thread.last_context_id, stream = 0;
  CUptiResult result = CUPTI_SUCCESS;
  if (is_default(handle)) {
    result = cupti.GetStreamIdEx(static_cast<CUcontext>(thread.last_context), nullptr,
                                 handle == per_thread_stream ? 1 : 0, &stream);
  } else {
    result = cupti.GetStreamIdEx(nullptr, static_cast<CUstream>(handle), 0, &stream);
    // A program may use the stream of another device than the current one.
    if (void* owner = context_of_live_stream(handle)) {
      cupti.GetContextId(static_cast<CUcontext>(owner), &context);
    }
  }
  return {static_cast<std::int32_t>(context),
          result == CUPTI_SUCCESS ? static_cast<std::int32_t>(stream) : -1};
}

}  // namespace

void note_stream_created(void* context, void* handle) {
  auto* stream = allocate<LiveStream>();
  if (stream == nullptr) return;
  const Locked locked(mutex);
  LiveStream*& bucket = buckets[spread(handle) % bucket_count];
  *stream = {handle, context, bucket};
  bucket = stream;
  ++generation;
}

void note_stream_destroyed(void* handle) {
  const Locked locked(mutex);
  remove_from(buckets[spread(handle) % bucket_count],
              [&](const LiveStream& stream) { return stream.handle == handle; });
  ++generation;
}

void note_context_destroyed(void* context) {
  destroyed_any_context = true;
  const Locked locked(mutex);
  for (LiveStream*& bucket : buckets) {
    remove_from(bucket, [&](const LiveStream& stream) { return stream.context == context; });
  }
  ++generation;
}

StreamId identify_stream(ThreadState& thread, void* handle) {
  const std::uint32_t now = generation.load(std::memory_order_relaxed);
  CachedStream& cached =
      thread.streams[(spread(handle) + thread.last_context_id) % std::size(thread.streams)];
  if (cached.handle != handle || cached.current_context != thread.last_context_id ||
      cached.generation != now) [[unlikely]] {
    const Unnoticed unnoticed;
    cached = {handle, thread.last_context_id, now, ask_cupti(thread, handle)};
  }
  return cached.id;
}

StreamId identify_unchecked_stream(ThreadState& thread, void* handle) {
  if (!cupti.usable) return {};
  if (handle == nullptr) handle = legacy_stream;
  // The thread's last context may be gone since, and a default stream is found through it.
  const bool alive = is_default(handle) ? thread.last_context != nullptr && !destroyed_any_context
                                        : context_of_live_stream(handle) != nullptr;
  return alive ? identify_stream(thread, handle) : StreamId{};
}

}  // namespace kernscope::trace
