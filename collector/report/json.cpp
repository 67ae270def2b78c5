#include "model/names.hpp"
#include "report/formats.hpp"
#include "report/json_writer.hpp"
#include "report/traces.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

constexpr int schema_version = 1;

template <typename Known>
std::optional<Known> known_if(bool known, Known value) {
  return known ? std::optional(value) : std::nullopt;
}

void write_text_field(auto& json, std::string_view name, std::string_view text) {
  json.field(name, known_if(!text.empty(), valid_utf8(text)));
}

void write_timing(JsonRow& json, const analysis::Timing& timing) {
  json.field("calls", timing.count);
  json.field("total_ns", timing.total);
  json.field("mean_ns", timing.mean());
  json.field("min_ns", timing.min);
  json.field("max_ns", timing.max);
}

void write_notice(JsonRow& json, const model::Notice& notice) {
  write_text_field(json, "id", notice.id);
  write_text_field(json, "text", notice.text);
  json.field("data_missing", notice.data_missing);
}

void write_run(JsonDocument& json, const model::Run& run, const analysis::Totals& totals) {
  write_text_field(json, "source", run.source);
  write_text_field(json, "command", run.command);
  write_text_field(json, "host", run.host);
  write_text_field(json, "ending", run.ending);
  json.field("wall_ns", totals.wall);
  json.field("captured_ns", totals.captured);
  json.field("before_first_call_ns", known_if(totals.calls > 0, totals.before_first_call));
}

void write_totals(JsonDocument& json, const analysis::Totals& totals) {
  json.field("kernels", totals.kernels);
  json.field("kernel_ns", totals.kernel_time);
  json.field("copies", totals.copies);
  json.field("copy_bytes", totals.copy_bytes);
  json.field("memsets", totals.memsets);
  json.field("calls", totals.calls);
  json.field("ranges", totals.ranges);
  json.field("gpu_busy_ns", totals.gpu_busy);
  json.field("gpu_idle_ns", totals.gpu_idle);
}

void write_device(JsonRow& json, const analysis::DeviceUse& use) {
  const model::Device& device = use.device;
  json.field("number", known_if(device.number != model::unknown, device.number));
  write_text_field(json, "name", device.name);
  json.field("multiprocessors", known_if(device.multiprocessors > 0, device.multiprocessors));
  json.field("operations", use.operations);
  json.field("busy_ns", use.busy);
  json.field("idle_ns", use.idle);
}

void write_kernel(JsonRow& json, const analysis::KernelTimes& kernel) {
  json.field("name", kernel.name);
  json.field("short_name", kernel.short_name);
  write_timing(json, kernel.timing);
  json.field("median_ns", kernel.median);
}

void write_transfers(JsonRow& json, const analysis::Transfers& row) {
  json.field("name", row.name);
  write_text_field(json, "direction", model::name_of(row.direction));
  write_text_field(json, "source", model::name_of(row.source));
  write_text_field(json, "target", model::name_of(row.target));
  write_timing(json, row.timing);
  json.field("bytes", known_if(row.bytes > 0, row.bytes));
  json.field("bytes_per_second", bandwidth(row.bytes, row.timing.total));
  if (row.faults > 0) json.field("faults", row.faults);
}

void write_call(JsonRow& json, const analysis::CallTimes& call) {
  json.field("name", call.name);
  write_timing(json, call.timing);
}

void write_range(JsonRow& json, const analysis::RangeTimes& range) {
  json.field("name", range.name);
  write_text_field(json, "domain", range.domain);
  json.field("unfinished", range.unfinished);
  write_timing(json, range.timing);
}

// A field that is unknown or does not apply is left out.
void write_trace(JsonDocument& json, const Trace& trace, const model::Recording& recording) {
  const auto write_values = [&](JsonRow& row, std::span<const Value> values) {
    for (std::size_t column = 0; column < values.size(); ++column) {
      const std::string_view name = trace.fields[column];
      const Value* value = &values[column];
      if (const auto* text = std::get_if<std::string_view>(value)) row.field(name, *text);
      if (const auto* number = std::get_if<std::int64_t>(value)) row.field(name, *number);
    }
  };
  json.array(trace.name, [&] {
    trace.stream(recording, [&](std::span<const Value> values) {
      json.row([&](JsonRow& row) { write_values(row, values); });
    });
  });
}

}  // namespace

void write_json(const Report& report, Output& out) {
  const analysis::Summary& summary = report.summary;
  JsonStream stream{out};
  JsonDocument json(stream);
  json.object([&] {
    json.field("schema", schema_version);
    json.field("simulated", summary.simulated);
    json.field("complete", summary.complete);
    json.field("dropped", summary.dropped);
    json.rows("notices", summary.notices, write_notice);
    json.object("run", [&] { write_run(json, report.recording.catalog().run, summary.totals); });
    json.object("totals", [&] { write_totals(json, summary.totals); });
    json.rows("devices", summary.devices, write_device);
    json.rows("kernels", summary.kernels, write_kernel);
    json.rows("copies", summary.copies, write_transfers);
    json.rows("memsets", summary.memsets, write_transfers);
    json.rows("paging", summary.paging, write_transfers);
    json.rows("calls", summary.calls, write_call);
    json.rows("ranges", summary.ranges, write_range);
    if (report.options.gpu_trace) write_trace(json, gpu_trace, report.recording);
    if (report.options.api_trace) write_trace(json, api_trace, report.recording);
  });
  out.line();
}

}  // namespace kernscope::report
