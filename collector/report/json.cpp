#include "model/names.hpp"
#include "report/formats.hpp"
#include "report/host_sections.hpp"
#include "report/json_writer.hpp"
#include "report/listings.hpp"
#include "report/memory_listings.hpp"
#include "report/shape_listings.hpp"
#include "report/traces.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

constexpr int schema_version = 1;

template <typename Json>
class JsonOf final : public Fields {
 public:
  explicit JsonOf(Json& json) : json_(json) {}

  void number(std::string_view name, std::optional<std::int64_t> value) override {
    json_.field(name, value);
  }
  void real(std::string_view name, std::optional<double> value) override {
    const std::optional<std::string> digits = real_text(value);
    json_.key(name);
    digits ? json_.number(*digits) : json_.value(std::nullopt);
  }
  void truth(std::string_view name, std::optional<bool> value) override {
    json_.field(name, value);
  }
  void text(std::string_view name, std::optional<std::string_view> value) override {
    json_.field(name, known_if(value.has_value(), valid_utf8(value.value_or(""))));
  }
  void list(std::string_view name, std::span<const std::string> values) override {
    json_.array(name, [&] {
      for (const std::string& value : values) json_.value(valid_utf8(value));
    });
  }
  void group(std::string_view name, const std::function<void()>& describe) override {
    json_.object(name, describe);
  }

 private:
  Json& json_;
};

void write_text_field(auto& json, std::string_view name, std::string_view text) {
  JsonOf(json).text(name, unless_empty(text));
}

void write_timing(JsonRow& json, const analysis::Timing& timing) {
  JsonOf fields(json);
  describe_timing(fields, timing);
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

void write_listing(JsonDocument& json, const Listing& listing, const analysis::Summary& summary) {
  json.array(listing.name, [&] {
    listing.stream(summary, [&](const Listing::Row& describe) {
      json.row([&](JsonRow& row) {
        JsonOf fields(row);
        describe(fields);
      });
    });
  });
}

void write_explanation(JsonDocument& json, const analysis::Summary& summary) {
  JsonOf fields(json);
  json.object("gaps", [&] { describe_gaps(fields, summary.gaps); });
  json.object("critical_path", [&] { describe_critical_path(fields, summary.critical_path); });
  json.object("distortion", [&] {
    json.field("added_ns", summary.distortion.added);
    json.field("matters", summary.distortion.matters);
  });
  for (const Listing* listing :
       {&listing::findings, &listing::timers, &listing::phases, &listing::operators,
        &listing::loops, &listing::parts, &listing::gap_sites, &listing::notes, &listing::stages,
        &listing::span_stages, &listing::iteration_sums, &listing::host_code}) {
    write_listing(json, *listing, summary);
  }
}

void write_memory(JsonDocument& json, const analysis::Summary& summary) {
  JsonOf fields(json);
  json.object("memory", [&] {
    describe_memory(fields, summary);
    for (const Listing* listing :
         {&listing::memory_pools, &listing::memory_phases, &listing::memory_failures,
          &listing::memory_holders, &listing::memory_over_time}) {
      write_listing(json, *listing, summary);
    }
  });
}

void write_shapes(JsonDocument& json, const analysis::Summary& summary) {
  JsonOf fields(json);
  write_listing(json, listing::shapes, summary);
  write_listing(json, listing::outliers, summary);
  json.key("dominant_kernel");
  if (!summary.kernel_shapes || !summary.kernel_shapes->dominant) return json.value(std::nullopt);
  json.object([&] { describe_typical_launch(fields, *summary.kernel_shapes->dominant); });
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
    write_listing(json, listing::devices, summary);
    json.field("imbalance", analysis::imbalance(summary.devices));
    write_listing(json, listing::kernels, summary);
    json.rows("copies", summary.copies, write_transfers);
    json.rows("memsets", summary.memsets, write_transfers);
    json.rows("paging", summary.paging, write_transfers);
    json.rows("calls", summary.calls, write_call);
    json.rows("ranges", summary.ranges, write_range);
    write_explanation(json, summary);
    write_memory(json, summary);
    write_shapes(json, summary);
    if (report.options.iterations) write_listing(json, listing::iterations, summary);
    if (report.options.gpu_trace) write_trace(json, gpu_trace, report.recording);
    if (report.options.api_trace) write_trace(json, api_trace, report.recording);
  });
  out.line();
}

}  // namespace kernscope::report
