// NVTX, implemented here and not through CUPTI, so that it works with no GPU and costs little more
// than reading the clock.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <bit>

#include "trace/cost_sample.hpp"
#include "trace/nvtx_text.hpp"
#include "trace/phase_sync.hpp"
#include "trace/spool_file.hpp"
#include "trace/streams.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {
namespace {

using spool::Stamp;
using spool::Type;
using Domain = const RegisteredText*;
using Attributes = const nvtxEventAttributes_t*;

constexpr nvtxRangeId_t capture_range_bit = nvtxRangeId_t{1} << 63;

constinit std::atomic<nvtxRangeId_t> last_range_id{0};

struct Payload {
  std::uint8_t flags = 0;
  std::int64_t bits = 0;
};

Payload payload_of(const nvtxEventAttributes_t& attributes) {
  const auto& value = attributes.payload;
  const auto real = [](double number) {
    return Payload{Stamp::real_payload, std::bit_cast<std::int64_t>(number)};
  };
  switch (attributes.payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
      // SQLite's integers are signed.
      if (value.llValue < 0) return real(static_cast<double>(value.ullValue));
      [[fallthrough]];
    case NVTX_PAYLOAD_TYPE_INT64: return {Stamp::integer_payload, value.llValue};
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32: return {Stamp::integer_payload, value.uiValue};
    case NVTX_PAYLOAD_TYPE_INT32: return {Stamp::integer_payload, value.iValue};
    case NVTX_PAYLOAD_TYPE_DOUBLE: return real(value.dValue);
    case NVTX_PAYLOAD_TYPE_FLOAT: return real(value.fValue);
    default: return {};
  }
}

// NVTX takes a message in three forms. Each of these calls `use(text, payload)`.
auto with_message(const char* text, auto use) {
  return use(HashedText(text), Payload{});
}

auto with_message(const wchar_t* text, auto use) {
  return use(NarrowedText(text).hashed(), Payload{});
}

auto with_message(Attributes attributes, auto use) {
  if (attributes == nullptr || attributes->size < sizeof *attributes) return with_message("", use);
  const Payload payload = payload_of(*attributes);
  const nvtxMessageValue_t& message = attributes->message;
  const int type = message.ascii != nullptr ? attributes->messageType : NVTX_MESSAGE_UNKNOWN;
  if (type == NVTX_MESSAGE_TYPE_REGISTERED) {
    return use(reinterpret_cast<const RegisteredText*>(message.registered)->hashed, payload);
  }
  if (type == NVTX_MESSAGE_TYPE_UNICODE)
    return use(NarrowedText(message.unicode).hashed(), payload);
  return use(HashedText(type == NVTX_MESSAGE_TYPE_ASCII ? message.ascii : ""), payload);
}

std::uint8_t number_of(Domain domain) {
  return domain != nullptr ? domain->domain : 0;
}

bool define(Writer& writer, Domain domain) {
  return domain == nullptr ||
         writer.define(static_cast<spool::Slot>(spool::name_slots + domain->domain),
                       domain->hashed);
}

Stamp stamp_of(Type type, Domain domain, spool::Tick tick, Payload payload = {}) {
  return {{.type = type, .flags = payload.flags, .domain = number_of(domain)}, tick, payload.bits};
}

spool::Head edge_of(Type type, Domain domain, int depth) {
  return {.type = type, .domain = number_of(domain), .depth = static_cast<std::uint8_t>(depth)};
}

// These two are the hot path, and each is made in one piece.

template <typename Message>
__attribute__((flatten)) int push(Domain domain, Message message) {
  ThreadState* thread = this_thread();
  if (thread == nullptr) return NVTX_NO_PUSH_POP_TRACKING;
  if (++thread->open_ranges == thread->sync_depth) sync_for_phase(*thread);
  const CostSample sample(*thread, spool::Cost::Part::push);
  return with_message(message, [&](const HashedText& name, Payload payload) {
    const int depth = thread->depths[number_of(domain)]++;
    const spool::Tick tick = thread->now();
    if (name.hash == thread->capture_range_hash && thread->capture_depth < 0) [[unlikely]] {
      thread->capture_depth = depth;
      thread->capture_domain = number_of(domain);
      switch_capture(tick, true, true);
    }
    spool::Head head = edge_of(Type::push, domain, depth);
    head.flags = payload.flags;
    head.name = Writer::slot_of(name);
    if (define(thread->writer, domain) && thread->writer.define(head.name, name)) [[likely]] {
      thread->writer.write_edge(head, tick, payload.bits);
    }
    return depth;
  });
}

__attribute__((flatten)) int pop(Domain domain) {
  ThreadState* thread = this_thread();
  if (thread == nullptr) return NVTX_NO_PUSH_POP_TRACKING;
  if (thread->depths[number_of(domain)] == 0) return -1;
  if (thread->open_ranges-- == thread->sync_depth) sync_for_phase(*thread);
  const CostSample sample(*thread, spool::Cost::Part::pop);
  const spool::Tick tick = thread->now();
  const int depth = --thread->depths[number_of(domain)];
  if (depth == thread->capture_depth && number_of(domain) == thread->capture_domain) [[unlikely]] {
    thread->capture_depth = -1;
    switch_capture(tick, false, true);
  }
  thread->writer.write_edge(edge_of(Type::pop, domain, depth), tick);
  return depth;
}

template <typename Message>
void mark(Domain domain, Message message) {
  ThreadState* thread = this_thread();
  if (thread == nullptr) return;
  with_message(message, [&](const HashedText& name, Payload payload) {
    const Stamp stamp = stamp_of(Type::mark, domain, thread->now(), payload);
    if (define(thread->writer, domain)) thread->writer.write_named(stamp, name, stamp.size());
  });
}

template <typename Message>
nvtxRangeId_t start_range(Domain domain, Message message) {
  ThreadState* thread = this_thread();
  if (thread == nullptr) return 0;
  return with_message(message, [&](const HashedText& name, Payload payload) {
    nvtxRangeId_t id = ++last_range_id;
    const spool::Tick tick = thread->now();
    if (name.hash == thread->capture_range_hash) {
      id |= capture_range_bit;
      switch_capture(tick, true, true);
    }
    if (define(thread->writer, domain)) {
      thread->writer.write_named(
          spool::RangeEdge{stamp_of(Type::range_start, domain, tick, payload), id}, name);
    }
    return id;
  });
}

void end_range(Domain /*domain*/, nvtxRangeId_t id) {
  ThreadState* thread = this_thread();
  if (thread == nullptr || id == 0) return;
  const spool::Tick tick = thread->now();
  if ((id & capture_range_bit) != 0) switch_capture(tick, false, true);
  thread->writer.write(spool::RangeEdge{stamp_of(Type::range_end, nullptr, tick), id});
}

template <typename Text>
void name_thread(std::uint32_t thread, Text text) {
  with_message(text, [&](const HashedText& name, Payload) {
    Control()->write_named(spool::ThreadName{{.type = Type::thread_name}, thread}, name);
  });
}

template <typename Text>
void name_stream(void* handle, Text text) {
  ThreadState* thread = this_thread();
  const StreamId id = thread != nullptr ? identify_unchecked_stream(*thread, handle) : StreamId{};
  if (id.stream < 0) return;
  with_message(text, [&](const HashedText& name, Payload) {
    Control()->write_named(spool::Stream{{.type = Type::stream_name}, id.context, id.stream}, name);
  });
}

template <typename Text>
const RegisteredText* register_string(Domain /*domain*/, Text text) {
  return with_message(text, [](const HashedText& name, Payload) { return register_text(name); });
}

template <typename Text>
Domain create_domain(Text text) {
  return with_message(text, [](const HashedText& name, Payload) { return register_domain(name); });
}

template <auto function, typename... Arguments>
__attribute__((flatten)) auto in_default_domain(Arguments... arguments) {
  return function(nullptr, arguments...);
}

class HookTable {
 public:
  HookTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &table_, &size_) == 0) size_ = 0;
  }

  template <typename Function>
  void set(unsigned id, Function* function) {
    if (id < size_ && table_[id] != nullptr) {
      *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

// NVTX numbers the forms of a function in a row: attributes, narrow text, wide text.
template <typename Message>
void hook_core_form(HookTable& core, unsigned form) {
  core.set(NVTX_CBID_CORE_MarkEx + form, in_default_domain<mark<Message>, Message>);
  core.set(NVTX_CBID_CORE_RangeStartEx + form, in_default_domain<start_range<Message>, Message>);
  core.set(NVTX_CBID_CORE_RangePushEx + form, in_default_domain<push<Message>, Message>);
}

template <typename Text>
void hook_naming(const NvtxExportTableCallbacks& callbacks, unsigned wide) {
  HookTable(callbacks, NVTX_CB_MODULE_CORE)
      .set(NVTX_CBID_CORE_NameOsThreadA + wide, name_thread<Text>);
  HookTable(callbacks, NVTX_CB_MODULE_CUDA)
      .set(NVTX_CBID_CUDA_NameCuStreamA + wide, name_stream<Text>);
  HookTable(callbacks, NVTX_CB_MODULE_CUDART)
      .set(NVTX_CBID_CUDART_NameCudaStreamA + wide, name_stream<Text>);
  HookTable domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA + wide, register_string<Text>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA + wide, create_domain<Text>);
}

void hook_all(const NvtxExportTableCallbacks& callbacks) {
  HookTable core(callbacks, NVTX_CB_MODULE_CORE);
  hook_core_form<Attributes>(core, 0);
  hook_core_form<const char*>(core, 1);
  hook_core_form<const wchar_t*>(core, 2);
  core.set(NVTX_CBID_CORE_RangePop, in_default_domain<pop>);
  core.set(NVTX_CBID_CORE_RangeEnd, in_default_domain<end_range, nvtxRangeId_t>);

  HookTable domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainMarkEx, mark<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, start_range<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, end_range);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, push<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop);

  hook_naming<const char*>(callbacks, 0);
  hook_naming<const wchar_t*>(callbacks, 1);
}

}  // namespace

/// NVTX calls this once for each module that embeds it. Returning 0 leaves that module's calls
/// idle.
KERNSCOPE_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr || session() == nullptr) return 0;
  hook_all(*callbacks);
  return 1;
}

}  // namespace kernscope::trace
