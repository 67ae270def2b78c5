#include "report/chrome_events.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "model/names.hpp"
#include "report/traces.hpp"

namespace kernscope::report {
namespace {

using model::Kind;

std::string memory_word(model::Memory memory) {
  std::string word(memory == model::Memory::unspecified ? "unknown" : model::name_of(memory));
  word.front() -= 'a' - 'A';
  return word;
}

void write_unless(JsonRow& json, std::string_view name, std::int64_t number, std::int64_t absent) {
  if (number != absent) json.field(name, number);
}

void write_sizes(JsonRow& json, std::string_view name, std::initializer_list<std::int64_t> sizes) {
  if (*sizes.begin() == 0) return;
  json.array(name, [&] {
    for (const std::int64_t size : sizes) json.value(size);
  });
}

void write_shape(JsonRow& json, const model::Event& event, const model::Label& label) {
  write_sizes(json, "grid", {event.value, label.grid_y, label.grid_z});
  write_sizes(json, "block", {label.block_x, label.block_y, label.block_z});
  write_unless(json, "registers per thread", label.registers, 0);
  write_unless(json, "shared memory", std::int64_t{label.static_shared} + label.dynamic_shared, 0);
}

void write_payload(JsonRow& json, const model::Event& event, const model::Label& label) {
  if ((label.flags & model::flag::integer_payload) != 0) json.field("payload", event.value);
  if ((label.flags & model::flag::real_payload) == 0) return;
  const auto real = std::bit_cast<double>(event.value);
  // JSON has no number for NaN or infinity.
  std::isfinite(real) ? json.field("payload", real)
                      : json.field("payload", fmt::format("{}", real));
}

void write_gpu_arguments(JsonRow& json, const model::Catalog& catalog, const model::Event& event) {
  const model::Label& label = catalog.label(event);
  const model::Track& track = catalog.track(event);
  write_unless(json, "device", device_number(catalog, track), model::unknown);
  write_unless(json, "context", track.context, model::unknown);
  json.field("stream", track.stream);
  write_unless(json, "graph node id", event.extra, 0);
  if (label.kind == Kind::kernel) return write_shape(json, event, label);
  const bool faults =
      label.kind == Kind::paging && label.direction == model::Direction::unspecified;
  write_unless(json, faults ? "faults" : "bytes", event.value, 0);
  if (label.source_device != model::unknown && label.target_device != model::unknown) {
    json.field("fromDevice", catalog.devices[label.source_device].number);
    json.field("toDevice", catalog.devices[label.target_device].number);
  }
}

}  // namespace

std::string_view chrome_category(const model::Catalog& catalog, const model::Label& label) {
  switch (label.kind) {
    case Kind::kernel: return "kernel";
    case Kind::copy: return "gpu_memcpy";
    case Kind::memset: return "gpu_memset";
    case Kind::range: return "user_annotation";
    case Kind::mark: return "mark";
    case Kind::framework_op: return "cpu_op";
    case Kind::python_frame: return "python_function";
    case Kind::overhead: return "overhead";
    case Kind::paging: return "paging";
    default: break;
  }
  const std::string& name = catalog.strings[label.name];
  return name.starts_with("cu") && !name.starts_with("cuda") ? "cuda_driver" : "cuda_runtime";
}

void write_chrome_name(JsonRow& json, const model::Catalog& catalog, const model::Event& event) {
  const model::Label& label = catalog.label(event);
  if (label.kind == Kind::copy) {
    json.field("name", fmt::format("Memcpy {} ({} -> {})", model::name_of(label.direction),
                                   memory_word(label.source), memory_word(label.target)));
  } else if (label.kind == Kind::memset) {
    json.field("name", fmt::format("Memset ({})", memory_word(label.target)));
  } else if ((label.flags & model::flag::numbered) != 0) {
    json.field("name", catalog.full_name(event));
  } else {
    json.field("name", catalog.strings[label.name]);
  }
}

void write_chrome_arguments(JsonRow& json, const model::Catalog& catalog, const model::Event& event,
                            std::int64_t pid) {
  const model::Label& label = catalog.label(event);
  write_unless(json, "correlation", event.correlation, 0);
  if (model::runs_on_gpu(label.kind) || label.kind == Kind::paging) {
    json.field("pid", pid);
    write_gpu_arguments(json, catalog, event);
  }
  write_unless(json, "result", label.result, 0);
  if (label.domain != 0) json.field("domain", catalog.strings[label.domain]);
  if ((label.flags & model::flag::unfinished) != 0) json.field("unfinished", true);
  write_payload(json, event, label);
}

}  // namespace kernscope::report
