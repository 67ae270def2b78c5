// Phases that may end out of turn. NVTX pops only the innermost range, so each thread keeps the
// names of its open ones, to push again those that it had to pop on the way.
#include <algorithm>
#include <cstring>

#include "kernscope/kernscope.h"
#include "kernscope/layers.h"
#include "timers/phases.hpp"

namespace kernscope::timers {
namespace {

// Its name follows it in memory.
struct OpenPhase {
  OpenPhase* next;
  std::uintptr_t key;
  std::size_t room;

  char* name() { return reinterpret_cast<char*>(this + 1); }
};

struct ThreadPhases {
  OpenPhase *open, *spare;  // The innermost comes first.
};

constinit thread_local ThreadPhases thread_phases{};
pthread_key_t thread_end;
bool watches_thread_ends = false;

OpenPhase& move_first(OpenPhase*& from, OpenPhase*& to) {
  OpenPhase& phase = *from;
  from = phase.next;
  phase.next = to;
  return *(to = &phase);
}

void free_phases(void* /*unused*/) {
  for (OpenPhase** list : {&thread_phases.open, &thread_phases.spare}) {
    trace::remove_from(*list, [](const OpenPhase&) { return true; });
  }
}

__attribute__((constructor)) void on_load() {
  watches_thread_ends = pthread_key_create(&thread_end, free_phases) == 0;
}

bool replace_first_spare(ThreadPhases& phases, std::size_t size) {
  const std::size_t room = std::max<std::size_t>(size, 64);
  auto* phase = allocate<OpenPhase>(room);
  if (phase == nullptr) return false;
  *phase = {phases.spare != nullptr ? phases.spare->next : nullptr, 0, room};
  std::free(phases.spare);
  phases.spare = phase;
  if (watches_thread_ends) pthread_setspecific(thread_end, &phases);
  return true;
}

}  // namespace
}  // namespace kernscope::timers

using namespace kernscope::timers;

void kernscope_phase_enter(const char* name, uintptr_t key) {
  if (kernscope_is_profiled() == 0) return;
  if (name == nullptr) name = "";
  ThreadPhases& phases = thread_phases;
  const std::size_t size = std::strlen(name) + 1;
  const bool has_room = phases.spare != nullptr && phases.spare->room >= size;
  if (!has_room && !replace_first_spare(phases, size)) return;
  OpenPhase& phase = move_first(phases.spare, phases.open);
  phase.key = key;
  std::memcpy(phase.name(), name, size);
  kernscope_phase_begin(name);
}

void kernscope_phase_leave(uintptr_t key) {
  if (kernscope_is_profiled() == 0) return;
  ThreadPhases& phases = thread_phases;
  const OpenPhase* ending = phases.open;
  while (ending != nullptr && ending->key != key) ending = ending->next;
  if (ending == nullptr) return;

  OpenPhase* lifted = nullptr;
  for (; phases.open != ending; kernscope_phase_end()) move_first(phases.open, lifted);
  move_first(phases.open, phases.spare);
  kernscope_phase_end();
  while (lifted != nullptr) kernscope_phase_begin(move_first(lifted, phases.open).name());
}
