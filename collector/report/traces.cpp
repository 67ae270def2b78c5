#include "report/traces.hpp"

#include <array>

#include "model/names.hpp"

namespace kernscope::report {
namespace {

using model::Kind;

constexpr std::array<std::string_view, 20> gpu_fields{"start_ns",
                                                      "duration_ns",
                                                      "kind",
                                                      "pid",
                                                      "device",
                                                      "stream",
                                                      "correlation",
                                                      "grid_x",
                                                      "grid_y",
                                                      "grid_z",
                                                      "block_x",
                                                      "block_y",
                                                      "block_z",
                                                      "registers",
                                                      "static_shared_bytes",
                                                      "dynamic_shared_bytes",
                                                      "bytes",
                                                      "source",
                                                      "target",
                                                      "name"};

constexpr std::array<std::string_view, 7> api_fields{"start_ns",    "duration_ns", "pid", "thread",
                                                     "correlation", "result",      "name"};

Value unless(std::int64_t absent, std::int64_t number) {
  return number == absent ? Value() : number;
}

Value memory_value(model::Memory memory) {
  return memory == model::Memory::unspecified ? Value() : model::name_of(memory);
}

Value pid_of(const model::Catalog& catalog, const model::Track& track) {
  return unless(0, catalog.processes[track.process].pid);
}

void stream_operations(const model::Recording& recording, const Trace::RowSink& sink) {
  const model::Catalog& catalog = recording.catalog();
  model::EventStream events = events_of(recording, model::Lane::stream);
  while (const model::Event* event = events.next()) {
    const model::Label& label = catalog.label(*event);
    const model::Track& track = catalog.track(*event);
    const bool kernel = label.kind == Kind::kernel;
    const auto shape = [&](std::int64_t number) { return label.block_x > 0 ? number : Value(); };
    const std::string_view kind =
        kernel ? "kernel" : (label.kind == Kind::copy ? "copy" : "memset");
    sink(std::array<Value, gpu_fields.size()>{event->start - catalog.run.start,
                                              event->duration(),
                                              kind,
                                              pid_of(catalog, track),
                                              unless(model::unknown, device_number(catalog, track)),
                                              unless(model::unknown, track.stream),
                                              unless(0, event->correlation),
                                              unless(0, kernel ? event->value : 0),
                                              unless(0, label.grid_y),
                                              unless(0, label.grid_z),
                                              shape(label.block_x),
                                              shape(label.block_y),
                                              shape(label.block_z),
                                              unless(0, label.registers),
                                              shape(label.static_shared),
                                              shape(label.dynamic_shared),
                                              unless(0, kernel ? 0 : event->value),
                                              memory_value(label.source),
                                              memory_value(label.target),
                                              std::string_view(catalog.strings[label.name])});
  }
}

void stream_calls(const model::Recording& recording, const Trace::RowSink& sink) {
  const model::Catalog& catalog = recording.catalog();
  model::EventStream events = events_of(recording, model::Lane::calls);
  while (const model::Event* event = events.next()) {
    const model::Label& label = catalog.label(*event);
    const model::Track& track = catalog.track(*event);
    sink(std::array<Value, api_fields.size()>{
        event->start - catalog.run.start, event->duration(), pid_of(catalog, track),
        unless(model::unknown, track.thread), unless(0, event->correlation),
        std::int64_t{label.result}, std::string_view(catalog.strings[label.name])});
  }
}

}  // namespace

const Trace gpu_trace{"gpu_trace", gpu_fields, stream_operations};
const Trace api_trace{"api_trace", api_fields, stream_calls};

model::EventStream events_of(const model::Recording& recording, model::Lane lane) {
  return {recording, [lane](const model::Track& track) { return track.lane == lane; }};
}

std::int32_t device_number(const model::Catalog& catalog, const model::Track& track) {
  return track.device == model::unknown ? model::unknown : catalog.devices[track.device].number;
}

}  // namespace kernscope::report
