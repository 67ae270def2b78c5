// Times the commands that users run, with their peak memory. Those of Nsight Systems run beside
// them if `nsys` is in PATH. Launches come from the simulated GPU, with their own cost set to
// nothing.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <functional>

#include "store/sqlite.hpp"
#include "testing/command.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using benchmark::State;

constexpr long million = 1'000'000;

// Scripts run in a folder that lasts for all benchmarks, so that large inputs are made once.
const TemporaryFolder& folder() {
  static const TemporaryFolder shared;
  return shared;
}

Outcome shell(const std::string& script) {
  const char* path = std::getenv("PATH");
  return run(
      {{"bash", "-o", "pipefail", "-c", script},
       {fmt::format("PATH={}:{}:{}", built_file("bin"), built_file("programs"), path ? path : ""),
        "SIM=env KERNSCOPE_SIM_LAUNCH_NS=0 LD_LIBRARY_PATH=" + built_file("sim"),
        "TRACES=" + shared_file("traces")},
       folder().path()});
}

Outcome measure(State& state, const std::string& script) {
  Outcome outcome;
  for ([[maybe_unused]] auto round : state) {
    const auto start = std::chrono::steady_clock::now();
    outcome = shell(script);
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (outcome.exit_code == 0) continue;
    state.SkipWithError(outcome.err.substr(0, outcome.err.find('\n')).c_str());
    break;
  }
  state.counters["peak_MB"] = static_cast<double>(outcome.peak_memory_kb) / 1024;
  return outcome;
}

std::string record_launches(long count) {
  return fmt::format("$SIM kernscope -qf -o {0}.kscope workload flood {0}", count);
}

std::string recording_of(long launches) {
  std::string file = fmt::format("{}.kscope", launches);
  if (!exists(folder().file(file))) shell(record_launches(launches));
  return file;
}

std::string nsys_database_of(long launches) {
  std::string file = fmt::format("{}.sqlite", launches);
  if (exists(folder().file(file))) return file;
  store::Database(folder().write(file, ""), store::Database::Access::write)
      .execute(fmt::format(R"(
      CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
      INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'relax(int*)');
      CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})
        SELECT i * 5000 AS start, i * 5000 + 4000 AS end, i AS correlationId, 0 AS eventClass,
          16777217 AS globalTid, 1 AS nameId FROM n;
      CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS
        SELECT start + 6000 AS start, start + 7000 + correlationId % 3000 AS end, correlationId,
          0 AS deviceId, 1 AS contextId, 7 AS streamId, 16777216 AS globalPid, 2 AS demangledName,
          1 + correlationId % 1000 AS gridX FROM CUPTI_ACTIVITY_KIND_RUNTIME)",
                           launches));
  return file;
}

benchmark::internal::Benchmark* add(const std::string& name,
                                    const std::function<void(State&)>& run) {
  return benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void add_script(const std::string& name, const std::string& script) {
  add(name, [=](State& state) { measure(state, script); });
}

void add_by_launches(const std::string& name, const std::function<std::string(long)>& script) {
  add(name,
      [=](State& state) {
        measure(state, script(state.range()));
        state.SetItemsProcessed(state.range());
      })
      ->Arg(million)
      ->Arg(10 * million)
      ->Iterations(1);
}

void add_range_cost(const std::string& name, const std::string& profiler) {
  add(name,
      [=](State& state) {
        const Outcome outcome = measure(
            state, fmt::format("{} nvtx many {} {} | tr '\\r' '\\n' | grep -oE '[0-9]+[.][0-9]$'",
                               profiler, million, state.range()));
        state.counters["ns_a_range"] = std::atof(outcome.out.c_str());
      })
      ->Arg(1)
      ->Arg(2)
      ->Iterations(1);
}

void add_launch_benchmarks() {
  add_by_launches("launches/unrecorded",
                  [](long n) { return fmt::format("$SIM workload flood {}", n); });
  add_by_launches("launches/record", record_launches);
  // The simulated device sets this pace. Memory stays flat as long as the collector keeps up.
  add_by_launches("launches/record_at_device_pace", [](long n) {
    return fmt::format(
        "$SIM KERNSCOPE_SIM_LAUNCH_NS=700 kernscope -qf -o paced.kscope workload flood {}", n);
  });
  add_by_launches("launches/report", [](long n) { return "kernscope report " + recording_of(n); });
  add_by_launches("launches/export_then_import_kineto", [](long n) {
    return fmt::format("kernscope export {} -o - | kernscope import /dev/stdin -f -o in.kscope",
                       recording_of(n));
  });
  add_by_launches("launches/import_nsys",
                  [](long n) { return "kernscope import -f -o in.kscope " + nsys_database_of(n); });
  add("launches/sql", [](State& state) {
    const std::string file = recording_of(million);
    measure(state, "sqlite3 " + file + " 'SELECT name, sum(duration_ns) FROM kernels GROUP BY 1'");
    state.counters["bytes_a_launch"] =
        static_cast<double>(std::filesystem::file_size(folder().file(file))) / million;
  });
}

[[maybe_unused]] const bool registered = [] {
  const std::string ours = "kernscope -f -o run.kscope";
  const std::string nsys = "nsys profile -t nvtx,cuda -s none --cpuctxsw none -f true -o run";
  add_script("start_and_exit/shell_alone", "exec true");
  add_script("start_and_exit/kernscope", ours + " true");
  add_script("start_and_exit/nsys", nsys + " true");
  add_range_cost("push_and_pop/kernscope", ours + " -q");
  add_range_cost("push_and_pop/nsys", nsys);
  add_script("million_ranges/kernscope", ours + " nvtx many 1000000");
  add_script(
      "million_ranges/nsys",
      nsys + " nvtx many 1000000 && nsys stats --force-export true -r nvtx_sum run.nsys-rep");
  add_script("million_names/kernscope", ours + " nvtx distinct 1000000");
  const std::string road =
      "[ -f road.sqlite ] || gzip -dc \"$TRACES\"/nsys/bfs-road-usa-rtx4090.sqlite.gz > "
      "road.sqlite; ";
  add_script("road_bfs/kernscope", road + "kernscope report road.sqlite");
  add_script("road_bfs/nsys",
             road +
                 "nsys stats -r cuda_api_sum,cuda_gpu_kern_sum,"
                 "cuda_gpu_mem_time_sum,nvtx_sum road.sqlite && nsys analyze road.sqlite");
  add_script("resnet50/kernscope",
             "kernscope report \"$TRACES\"/kineto/resnet50-2021-v100.json.gz");
  add_launch_benchmarks();
  add_by_launches("allocations/report", [](long n) {
    shell(fmt::format("$SIM kernscope -qf -o churn.kscope allocations churn {}", n));
    return "kernscope report --print-memory churn.kscope";
  });
  return true;
}();

}  // namespace
}  // namespace kernscope::testing
