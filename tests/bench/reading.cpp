// What it costs to import, report on, export and compare recordings.

#include <fmt/core.h>

#include <filesystem>

#include "inputs.hpp"
#include "scripts.hpp"

namespace kernscope::testing {
namespace {

using benchmark::State;

constexpr long many_launches = 200'000;
constexpr long many_events = 10 * million;  // As JSON, over 2 GB.

constexpr char resnet[] = "resnet50-2021-v100";
constexpr char holistic[] = R"(peer-python "$BENCH"/holistic.py)";

/// `{0}` in the command stands for the file.
Script on(const Script& file, const std::string& command) {
  return [=] { return fmt::format(fmt::runtime(command), file()); };
}

void add_nsys_races() {
  for (const int times : {1, 100}) {
    const Script file = [=] { return road_bfs(times); };
    add_race(fmt::format("read/road_bfs_x{}", times), on(file, "kernscope report {0}"),
             on(file,
                "nsys stats -r cuda_api_sum,cuda_gpu_kern_sum,cuda_gpu_mem_time_sum,nvtx_sum {0} "
                "&& nsys analyze {0}"));
  }
  const Script ours = [] {
    return made_by("ranges.kscope", "kernscope -q -o ranges.kscope nvtx many 1000000");
  };
  const Script theirs = [] {
    return made_by("ranges.nsys-rep",
                   "nsys profile -t nvtx -s none --cpuctxsw none -o ranges nvtx many 1000000");
  };
  add_race("read/million_ranges/report", on(ours, "kernscope report {0}"),
           on(theirs, "nsys stats --force-export true -r nvtx_sum {0}"));
  add_race("read/million_ranges/export", on(ours, "kernscope export {0} -f -o ranges.json"),
           on(theirs, "nsys export --type json -f true -o ranges.json {0}"));
}

void add_holistic_races() {
  const Script file = [] { return kineto_trace(resnet); };
  const Script report = on(file, holistic + std::string(" report {0}"));
  add_race("read/resnet50/report", on(file, "kernscope report {0}"), report);
  add_race("read/resnet50/import_then_report",
           on(file, "kernscope import {0} -f -o in.kscope && kernscope report in.kscope"), report);
  add_race("read/resnet50/compare", on(file, "kernscope compare {0} {0}"),
           on(file, holistic + std::string(" compare {0} {0}")));
  const Script and_copy = [=] {  // With another pid.
    return file() + " " + made_by("second.json", "sed s/25738/25739/g " + file() + " >second.json");
  };
  add_race("read/resnet50/two_ranks", on(and_copy, "kernscope report {0}"),
           on(and_copy, holistic + std::string(" report {0}")));
}

double bytes_of(const std::string& file) {
  std::error_code absent;
  return static_cast<double>(std::filesystem::file_size(folder().file(file), absent));
}

void add_long_runs() {
  add_growth("read/launches/report", 10 * million,
             [](long launches) { return "kernscope report " + recording_of_launches(launches); });
  add("read/launches/sql", [](State& state) {
    const std::string file = recording_of_launches(million);
    measure(state, "sqlite3 " + file + " 'SELECT name, sum(duration_ns) FROM kernels GROUP BY 1'");
    state.counters["bytes_a_launch"] = bytes_of(file) / million;
  })->Iterations(1);
  add("read/large_kineto_trace", [](State& state) {
    const std::string file = generated_trace(many_events);
    measure(state, "kernscope report " + file);
    state.counters["file_GB"] = bytes_of(file) / 1e9;
  })->Iterations(1);
  add_growth("read/range_names/report", million, [](long names) {
    const std::string file = fmt::format("names-{}.kscope", names);
    return "kernscope report " +
           made_by(file, fmt::format("kernscope -q -o {} nvtx distinct {}", file, names));
  });
  add_growth("read/generated/timeline", many_events,
             [](long events) { return "explain_timeline " + generated_recording(events); });
  add_growth("read/sweep", 10, [](long repeats) {
    return fmt::format(
        "rm -rf study && $SIM kernscope sweep -q -o study --repeats {} --inputs 100 10000 "
        "--variant a='workload flood {{input}}' --variant b='workload flood {{input}}'",
        repeats);
  });
}

// There are more files than may be open at once.
void add_merges() {
  const auto add_merge = [](const std::string& name, const std::string& command) {
    add_growth("read/128_ranks/" + name, 400, [=](long steps) {
      return fmt::format("ulimit -n 64 && kernscope {} {}", command, job_of(128, steps));
    });
  };
  add_merge("import", "import -f -o in.kscope");
  add_merge("report", "report");
}

void add_commands_on(const Shape& shape, long size = many_launches) {
  const auto name = [&](std::string_view job) {
    return fmt::format("read/shape/{}/{}", shape.name, job);
  };
  add_growth(name("import"), size, [=](long launches) {
    return "kernscope import -f -o in.kscope " + database_of(shape, launches);
  });
  constexpr std::pair<const char*, const char*> commands[] = {
      {"report", "kernscope report {0}"},
      {"json", "kernscope report --format json {0} > /dev/null"},
      {"csv", "kernscope report --format csv {0} > /dev/null"},
      {"export", "kernscope export {0} -o - > /dev/null"},
      {"compare", "kernscope compare {0} {0}"},
      {"merge", "cp {0} other.kscope && kernscope import {0} other.kscope -f -o in.kscope"},
      {"timeline", "explain_timeline {0}"},
      {"sql", "sqlite3 {0} 'SELECT name, sum(duration_ns) FROM kernels GROUP BY 1' > /dev/null"},
      {"sql_filter", "sqlite3 {0} 'SELECT name FROM calls WHERE correlation = 500'"},
      {"sql_join",
       "sqlite3 {0} 'SELECT avg(k.start_ns - c.start_ns) "
       "FROM kernels k JOIN calls c USING (pid, correlation)'"}};
  for (const auto& command : commands) {
    add_growth(name(command.first), size, [=](long launches) {
      return fmt::format(fmt::runtime(command.second), import_of(shape, launches));
    });
  }
}

[[maybe_unused]] const bool registered = [] {
  add_nsys_races();
  add_holistic_races();
  add_long_runs();
  add_merges();
  add_commands_on({.name = "plain"});
  add_commands_on({.name = "threads", .threads = 4000, .depth = 1});
  add_commands_on({.name = "streams", .streams = 4000});
  add_commands_on({.name = "kernel_names", .kernel_names = million}, million);
  add_commands_on({.name = "range_names", .depth = 1, .range_names = million}, million);
  add_commands_on({.name = "nesting", .depth = 1000, .range_names = 1000});
  add_commands_on({.name = "open_ranges", .depth = 1, .overlaps = true});
  add_commands_on({.name = "waiting_threads", .threads = 4000, .overlaps = true});
  return true;
}();

}  // namespace
}  // namespace kernscope::testing
