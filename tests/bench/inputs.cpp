#include "inputs.hpp"

#include <fmt/core.h>

#include "generated_recording.hpp"
#include "scripts.hpp"

namespace kernscope::testing {
namespace {

std::string run_sql(const std::string& file, const std::string& sql) {
  return fmt::format(
      "sqlite3 -bail {} <<'END'\nPRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;\n{}\nEND",
      file, sql);
}

constexpr char generated_run[] = R"(
  CREATE TEMP TABLE n AS
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {launches})
    SELECT i, 5000 * (i + 1) AS time, 16777217 + i % {threads} AS globalTid FROM n;
  CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
  INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000');
  INSERT INTO StringIds SELECT i + 2, 'relax' || i || 'x(int*)' FROM n WHERE i < {kernel_names};
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS
    SELECT time AS start, time + 4000 AS end, i + 1 AS correlationId, 0 AS eventClass, globalTid,
      1 AS nameId FROM n;
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS
    SELECT time + 6000 AS start, time + 7000 + i % 3000 AS end, i + 1 AS correlationId,
      0 AS deviceId, 1 AS contextId, 7 + i % {streams} AS streamId, 16777216 AS globalPid,
      2 + i % {kernel_names} AS demangledName, 1 + i % 1000 AS gridX FROM n;
  CREATE TABLE NVTX_EVENTS AS
    SELECT time - 100 AS start,
      time + 5000 * ({depth} - i % {depth}) - 200 - 700 * (i % {depth}) / {depth} AS end,
      59 AS eventType, 'part' || (i % {range_names}) || 'x' AS text, globalTid
    FROM n WHERE {depth} > 0;)";

// Each range lasts for a quarter of the run, and each call until its thread's next.
constexpr char overlapping[] = R"(
  UPDATE NVTX_EVENTS SET end = start + 5000 * {launches} / 4, eventType = 60;
  UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET end = start + 5000 * {threads} - 1000;)";

// Each copy starts where the calls of the last one end.
std::string repeated_tables(int times) {
  std::string sql =
      "CREATE TEMP TABLE shift AS SELECT max(end) - min(start) AS time, max(correlationId) AS id "
      "FROM CUPTI_ACTIVITY_KIND_RUNTIME;\n";
  for (const char* kind : {"RUNTIME", "KERNEL", "MEMCPY", "MEMSET"}) {
    const std::string table = std::string("CUPTI_ACTIVITY_KIND_") + kind;
    sql += fmt::format("CREATE TEMP TABLE copy AS SELECT * FROM {};\n", table);
    for (int copy = 1; copy < times; ++copy) {
      sql += fmt::format(
          "UPDATE copy SET start = start + (SELECT time FROM shift), "
          "end = end + (SELECT time FROM shift), "
          "correlationId = correlationId + (SELECT id FROM shift);"
          "INSERT INTO {} SELECT * FROM copy;\n",
          table);
    }
    sql += "DROP TABLE copy;\n";
  }
  return sql;
}

}  // namespace

std::string made_by(const std::string& file, const std::string& script) {
  if (exists(folder().file(file))) return file;
  if (shell(script).exit_code != 0) std::remove(folder().file(file).c_str());
  return file;
}

std::string database_of(const Shape& shape, long launches) {
  const std::string file = fmt::format("{}-{}.sqlite", shape.name, launches);
  const std::string pattern = std::string(generated_run) + (shape.overlaps ? overlapping : "");
  const std::string sql = fmt::format(
      fmt::runtime(pattern), fmt::arg("launches", launches), fmt::arg("threads", shape.threads),
      fmt::arg("streams", shape.streams), fmt::arg("kernel_names", shape.kernel_names),
      fmt::arg("depth", shape.depth), fmt::arg("range_names", shape.range_names));
  return made_by(file, run_sql(file, sql));
}

std::string import_of(const Shape& shape, long launches) {
  const std::string file = fmt::format("{}-{}.kscope", shape.name, launches);
  return made_by(file,
                 fmt::format("kernscope import -o {} {}", file, database_of(shape, launches)));
}

std::string recording_of_launches(long launches) {
  return made_by(fmt::format("{}.kscope", launches),
                 fmt::format("$SIM kernscope -q -o {0}.kscope workload flood {0}", launches));
}

std::string road_bfs(int times) {
  const std::string file = fmt::format("road-{}.sqlite", times);
  std::string script = R"(gzip -dc "$TRACES"/nsys/bfs-road-usa-rtx4090.sqlite.gz > )" + file;
  if (times > 1) script += " && " + run_sql(file, repeated_tables(times));
  return made_by(file, script);
}

std::string kineto_trace(const std::string& name) {
  return made_by(name + ".json",
                 fmt::format(R"(gzip -dc "$TRACES"/kineto/{0}.json.gz > {0}.json)", name));
}

std::string generated_recording(long events) {
  std::string file = fmt::format("generated-{}.kscope", events);
  if (!exists(folder().file(file))) generate_recording(events, folder().file(file));
  return file;
}

std::string job_of(int ranks, long steps) {
  const std::string job = fmt::format("job-{}-{}", ranks, steps);
  return made_by(job, fmt::format(R"(python3 -B "$BENCH"/ranks.py {} {} {})", job, ranks, steps)) +
         "/*.kscope";
}

std::string generated_trace(long events) {
  const std::string file = fmt::format("generated-{}.json", events);
  return made_by(file, fmt::format("kernscope export {} -o {}", generated_recording(events), file));
}

}  // namespace kernscope::testing
