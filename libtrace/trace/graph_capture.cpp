#include "trace/graph_capture.hpp"

#include <atomic>

#include "trace/guest.hpp"

namespace kernscope::trace {
namespace {

using spool::CallClass;

// A stream joins a capture by waiting for an event that was recorded in it.
struct Member {
  const void* handle;  // Of a stream or an event.
  const void* origin;  // The stream on which the capture began.
  Member* next;
};

constinit Mutex mutex;
constinit std::atomic<Member*> members{nullptr};

const void* origin_of(const void* handle) {
  for (const Member* member = members; member != nullptr; member = member->next) {
    if (member->handle == handle) return member->origin;
  }
  return nullptr;
}

void join(const void* handle, const void* origin) {
  if (origin == nullptr || origin_of(handle) != nullptr) return;
  if (auto* member = allocate<Member>()) {
    *member = {handle, origin, members};
    members = member;
  }
}

void remove_members(const void* Member::*field, const void* value) {
  Member* first = members;
  remove_from(first, [&](const Member& member) { return member.*field == value; });
  members = first;
}

}  // namespace

bool is_capturing_any_graph() {
  return members != nullptr;
}

bool follow_graph_capture(CallClass call_class, bool succeeded, const void* stream,
                          const void* event) {
  if (members.load(std::memory_order_relaxed) == nullptr && call_class != CallClass::begin_capture)
      [[likely]] {
    return false;
  }
  const Locked locked(mutex);
  // A capture that went wrong ends too, with an error.
  if (call_class == CallClass::end_capture) remove_members(&Member::origin, stream);
  if (!succeeded) return false;
  if (call_class == CallClass::begin_capture) {
    join(stream, stream);
    return false;
  }
  if (call_class == CallClass::record_event) {
    remove_members(&Member::handle, event);
    join(event, origin_of(stream));
  }
  if (call_class == CallClass::stream_wait_event) join(stream, origin_of(event));
  return origin_of(stream) != nullptr;
}

}  // namespace kernscope::trace
