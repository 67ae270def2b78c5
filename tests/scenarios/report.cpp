#include "report.hpp"

#include <gtest/gtest.h>
#include <simdjson.h>

#include <algorithm>

namespace kernscope::testing {
namespace {

using Json = simdjson::dom::element;

std::int64_t number(Json json) {
  return json.is_null() ? -1 : json.get_int64().value();
}

std::string text(Json json) {
  return std::string(json.is_null() ? "" : json.get_string().value());
}

Span span_of(Json row, const char* host_name) {
  return {number(row["calls"]), number(row[host_name]), number(row["gpu_ns"]),
          number(row["inherited_wait_ns"]), number(row["synchronized_ns"])};
}

template <typename Row>
Row pick(const std::vector<Row>& rows, const std::string& wanted, const auto& name_of) {
  std::string others;
  for (const Row& row : rows) {
    if (name_of(row) == wanted) return row;
    others += " [" + name_of(row) + "]";
  }
  ADD_FAILURE() << "the report has no [" << wanted << "] among" << others;
  return {};
}

}  // namespace

Report::Report(const std::string& json) {
  simdjson::dom::parser parser;
  const Json root = parser.parse(json);
  complete = root["complete"].get_bool();
  copies = number(root["totals"]["copies"]);
  busy = number(root["totals"]["gpu_busy_ns"]);
  idle = number(root["totals"]["gpu_idle_ns"]);
  for (const Json row : root["calls"]) {
    if (text(row["name"]) == "cudaLaunchKernel") launch_calls = number(row["total_ns"]);
  }
  for (const Json row : root["loops"]) {
    if (row["parent"].value().is_null()) outer_loops.push_back(number(row["iterations"]));
  }
  for (const Json row : root["timers"]) {
    const Json valid = row["valid"];
    timers.push_back({span_of(row, "measured_ns"), text(row["start"]), text(row["stop"]),
                      text(row["verdict"]), !valid.is_null() && valid.get_bool(),
                      number(row["startup_ns"])});
  }
  for (const Json row : root["phases"]) {
    phases.push_back({span_of(row, "host_ns"), text(row["path"])});
  }
  for (const Json row : root["findings"]) {
    findings.push_back({text(row["id"]), text(row["where"]), text(row["evidence"]),
                        text(row["advice"]), number(row["saving_ns"])});
  }
}

std::vector<std::string> Report::finding_ids() const {
  std::vector<std::string> ids(findings.size());
  std::ranges::transform(findings, ids.begin(), &Finding::id);
  std::erase(ids, "dominant-kernel");  // A pointer, which a healthy program gets too.
  return ids;
}

Finding Report::finding(const std::string& id) const {
  return pick(findings, id, [](const Finding& row) { return row.id; });
}

Phase Report::phase(const std::string& path) const {
  return pick(phases, path, [](const Phase& row) { return row.path; });
}

Timer Report::timer(const std::string& start, const std::string& stop) const {
  return pick(timers, start + " to " + stop,
              [](const Timer& row) { return row.start + " to " + row.stop; });
}

}  // namespace kernscope::testing
