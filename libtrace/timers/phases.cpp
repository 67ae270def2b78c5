// Phases and notes, as NVTX sees them.
#include "timers/phases.hpp"

#include <nvtx3/nvToolsExt.h>

#include <cstring>
#include <initializer_list>

#include "kernscope/kernscope.h"
#include "kernscope/layers.h"

using namespace kernscope::timers;

constinit thread_local NoteSinks kernscope::timers::note_sinks;

namespace {

void add_amount(const char* name, double value) {
  if (name == nullptr || (*name != 'b' && *name != 'e')) return;
  for (Amounts* sink : {note_sinks.timer, note_sinks.bench}) {
    if (sink == nullptr) continue;
    if (std::strcmp(name, "bytes") == 0) sink->bytes += value;
    if (std::strcmp(name, "edges") == 0) sink->edges += value;
  }
}

constinit std::atomic<bool> knows_domain{false};

nvtxDomainHandle_t note_domain() {
  static std::atomic<nvtxDomainHandle_t> domain;
  if (!knows_domain.load(std::memory_order_acquire)) {
    domain.store(nvtxDomainCreateA("kernscope.note"), std::memory_order_relaxed);
    knows_domain.store(true, std::memory_order_release);
  }
  return domain.load(std::memory_order_relaxed);
}

void mark(const char* name, int32_t type, nvtxEventAttributes_t::payload_t payload) {
  const nvtxEventAttributes_t event{.version = NVTX_VERSION,
                                    .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                    .payloadType = type,
                                    .payload = payload,
                                    .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                    .message = {.ascii = name != nullptr ? name : ""}};
  nvtxDomainMarkEx(note_domain(), &event);
}

}  // namespace

bool kernscope::timers::connect_phases(void* tool) {
  nvtxInitialize(nullptr);
  const auto inject =
      reinterpret_cast<NvtxInitializeInjectionNvtxFunc_t>(dlsym(tool, "InitializeInjectionNvtx2"));
  const bool connected =
      inject != nullptr && inject(NVTX_VERSIONED_IDENTIFIER(nvtxGetExportTable)) != 0;
  knows_domain = false;
  return connected;
}

void kernscope::timers::restart_phases_after_fork() {
  auto& nvtx = NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
  if (nvtx.initState == NVTX_INIT_STATE_STARTED) nvtx.initState = NVTX_INIT_STATE_FRESH;
}

int kernscope_is_profiled() {
  const auto& nvtx = NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
  if (nvtx.initState != NVTX_INIT_STATE_COMPLETE) [[unlikely]] {
    nvtxInitialize(nullptr);
  }
  return nvtx.nvtxRangePushA_impl_fnptr != nullptr ? 1 : 0;
}

void kernscope_phase_begin(const char* name) {
  nvtxRangePushA(name != nullptr ? name : "");
}

void kernscope_phase_end() {
  nvtxRangePop();
}

void kernscope_note(const char* name, double value) {
  add_amount(name, value);
  mark(name, NVTX_PAYLOAD_TYPE_DOUBLE, {.dValue = value});
}

void kernscope_note_integer(const char* name, int64_t value) {
  add_amount(name, static_cast<double>(value));
  mark(name, NVTX_PAYLOAD_TYPE_INT64, {.llValue = value});
}
