#include "store/schema.hpp"

namespace kernscope::store {

// CROSS JOIN fixes the order: blocks of the wanted lane first, so a view reads no other rows.
// A LIMIT keeps SQLite from merging a view into a join, in which it would scan one side for each
// row of the other. It then indexes a copy instead. The numbers are those of model/event.hpp.
const std::string_view events_and_views_sql = R"(
CREATE TABLE _events (start, duration, label, correlation, value, extra);
CREATE TABLE _zoom1_parts (first_row INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE _zoom1_groups (first_row INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE _checksums (first_row INTEGER PRIMARY KEY, events, parts, groups);
CREATE INDEX _thread_index ON _threads (process, thread);
CREATE INDEX _context_index ON _contexts (process, context);
CREATE TABLE _words (id INTEGER PRIMARY KEY, direction TEXT, memory TEXT);

CREATE VIEW _all AS
SELECT b.first_start + e.start AS start_ns, b.first_start + e.start + e.duration AS end_ns,
  e.duration AS duration_ns, iif(l.flags & 1, s.text || e.extra, s.text) AS name,
  b.base_correlation + e.correlation AS correlation, e.value, e.extra, p.pid,
  t.lane, t.process, nullif(t.thread, -1) AS thread,
  (SELECT number FROM _devices WHERE id = t.device) AS device,
  nullif(t.context, -1) AS context, nullif(t.stream, -1) AS stream,
  l.kind, l.flags, l.grid_y, l.grid_z, l.block_x, l.block_y, l.block_z, l.registers,
  l.static_shared, l.dynamic_shared, l.direction, l.source, l.target, l.source_device,
  l.target_device, l.result, l.context AS call_context, l.stream AS call_stream, l.domain,
  l.site
FROM _blocks b CROSS JOIN _tracks t ON t.id = b.track
  CROSS JOIN _processes p ON p.id = t.process
  CROSS JOIN _events e ON e.rowid >= b.first_row AND e.rowid < b.first_row + b.count
  CROSS JOIN _labels l ON l.id = e.label CROSS JOIN _strings s ON s.id = l.name;

CREATE VIEW _places AS
SELECT id, caller, (SELECT nullif(text, '') FROM _strings s WHERE s.id = file) AS file,
  nullif(line, 0) AS line,
  (SELECT nullif(text, '') FROM _strings s WHERE s.id = function) AS function
FROM _sites;

CREATE VIEW kernels AS
SELECT start_ns, end_ns, duration_ns, name, pid, device, context, stream, correlation,
  nullif(value, 0) AS grid_x, nullif(grid_y, 0) AS grid_y, nullif(grid_z, 0) AS grid_z,
  nullif(block_x, 0) AS block_x, nullif(block_y, 0) AS block_y, nullif(block_z, 0) AS block_z,
  nullif(registers, 0) AS registers, static_shared, dynamic_shared, nullif(extra, 0) AS graph_node
FROM _all WHERE lane = 1 AND kind = 1 LIMIT -1 OFFSET 0;

CREATE VIEW copies AS
SELECT start_ns, end_ns, duration_ns, name, pid, device, context, stream, correlation,
  value AS bytes, (SELECT w.direction FROM _words w WHERE w.id = _all.direction) AS direction,
  (SELECT memory FROM _words WHERE id = source) AS source,
  (SELECT memory FROM _words WHERE id = target) AS target,
  (SELECT number FROM _devices WHERE id = source_device) AS source_device,
  (SELECT number FROM _devices WHERE id = target_device) AS target_device,
  nullif(extra, 0) AS graph_node
FROM _all WHERE lane = 1 AND kind = 2 LIMIT -1 OFFSET 0;

CREATE VIEW memsets AS
SELECT start_ns, end_ns, duration_ns, name, pid, device, context, stream, correlation,
  value AS bytes, (SELECT memory FROM _words WHERE id = target) AS target,
  nullif(extra, 0) AS graph_node
FROM _all WHERE lane = 1 AND kind = 3 LIMIT -1 OFFSET 0;

CREATE VIEW calls AS
SELECT start_ns, end_ns, duration_ns, name, pid, thread, correlation, result,
  (SELECT d.number FROM _contexts c JOIN _devices d ON d.id = c.device
   WHERE c.process = _all.process AND c.context = call_context) AS device,
  nullif(call_context, -1) AS context, nullif(call_stream, -1) AS stream,
  iif(value != 0 AND NOT instr(name, 'Event'), value, NULL) AS bytes,
  iif(extra != 0 AND NOT instr(name, 'Event'), extra, NULL) AS address,
  iif(value != 0 AND instr(name, 'Event'), value, NULL) AS event,
  iif(extra != 0 AND instr(name, 'Event'), extra, NULL) AS end_event, flags & 32 != 0 AS captured,
  s.file, s.line, s.function
FROM _all CROSS JOIN _places s ON s.id = site WHERE lane = 2 LIMIT -1 OFFSET 0;

CREATE VIEW clock_reads AS
SELECT start_ns AS time_ns, name AS clock, pid, thread, site, s.file, s.line, s.function,
  c.file AS caller_file, c.line AS caller_line, c.function AS caller_function
FROM _all CROSS JOIN _places s ON s.id = site CROSS JOIN _places c ON c.id = s.caller
WHERE lane = 8;

CREATE VIEW samples AS
SELECT end_ns AS time_ns, duration_ns AS weight_ns, name AS activity, pid, thread, s.file, s.line,
  s.function, nullif(value, 0) AS frame
FROM _all CROSS JOIN _places s ON s.id = site WHERE lane = 9;

CREATE VIEW frames AS
SELECT id AS frame, nullif(p.caller, 0) AS caller, p.file, p.line, p.function,
  s.ordinal >= 0 AS is_yours
FROM _places p JOIN _sites s USING (id) WHERE id > 0;

CREATE VIEW ranges AS
SELECT start_ns, end_ns, duration_ns, name, pid, thread,
  (SELECT nullif(text, '') FROM _strings WHERE id = domain) AS domain,
  iif(flags & 6, value, NULL) AS payload, flags & 8 = 0 AS nested, flags & 16 = 0 AS finished
FROM _all WHERE lane = 3 AND kind = 5;

CREATE VIEW marks AS
SELECT start_ns AS time_ns, name, pid, thread,
  (SELECT nullif(text, '') FROM _strings WHERE id = domain) AS domain,
  iif(flags & 6, value, NULL) AS payload
FROM _all WHERE lane = 3 AND kind = 6;

CREATE VIEW operators AS
SELECT start_ns, end_ns, duration_ns, name, pid, thread FROM _all WHERE lane = 4 AND kind = 7;

CREATE VIEW overheads AS
SELECT start_ns, end_ns, duration_ns, name, pid, thread, correlation FROM _all WHERE lane = 5;

CREATE VIEW paging AS
SELECT start_ns, end_ns, duration_ns, name, pid, device, value AS amount FROM _all WHERE lane = 7;

CREATE VIEW _memory AS
SELECT *, kind = 14 AND name = 'tensor' AS of_tensor,
  name IN ('virtual memory', 'cuMemRelease') AS of_handle,
  value < 0 OR name GLOB '*Free*' OR name GLOB '*Unregister' OR name = 'cuMemRelease' AS frees
FROM _all
WHERE lane IN (2, 10) AND extra != 0 AND result = 0 AND flags & 32 = 0
  AND (name IN ('allocation', 'virtual memory', 'tensor', 'cuMemRelease')
    OR name GLOB '*alloc*' OR name GLOB '*Alloc*' OR name GLOB '*Free*' OR name GLOB '*egister');

CREATE VIEW allocations AS
SELECT time_ns AS start_ns, freed_ns AS end_ns, pool, name, pid,
  iif(pool IN ('pinned', 'managed'), NULL, coalesce(device,
    (SELECT d.number FROM _contexts c JOIN _devices d ON d.id = c.device
     WHERE c.process = m.process AND c.context = call_context))) AS device,
  value AS bytes, extra AS address, s.file, s.line, s.function
FROM (
  SELECT *, lead(time_ns) OVER (PARTITION BY process, of_tensor, of_handle, extra
                                ORDER BY time_ns) AS freed_ns
  FROM (
    SELECT *, iif(frees, start_ns, end_ns) AS time_ns,
      CASE WHEN of_tensor THEN 'tensors' WHEN target = 2 OR name GLOB '*Host*' THEN 'pinned'
        WHEN target = 5 OR name GLOB '*Managed' THEN 'managed' ELSE 'device' END AS pool
    FROM _memory)) m
  CROSS JOIN _places s ON s.id = site
WHERE NOT frees;

CREATE VIEW devices AS
SELECT number AS device, name, uuid, multiprocessors, compute_major, compute_minor, memory_bytes,
  memory_bandwidth
FROM _devices;

CREATE VIEW conditions AS
SELECT d.number AS device, c.samples, nullif(c.clock_mhz, 0) AS clock_mhz,
  nullif(c.memory_clock_mhz, 0) AS memory_clock_mhz, c.throttling & 1 != 0 AS power_throttled,
  c.throttling & 2 != 0 AS heat_throttled, c.throttling & 4 != 0 AS hardware_throttled,
  c.other_processes
FROM _conditions c JOIN _devices d USING (uuid);

CREATE VIEW processes AS
SELECT pid, name, nullif(rank, -1) AS rank, cupti, api_mode, nullif(call_cost, 0) AS call_cost_ns,
  nullif(range_cost, 0) AS range_cost_ns
FROM _processes;

CREATE VIEW threads AS
SELECT p.pid, t.thread, t.name FROM _threads t JOIN _processes p ON p.id = t.process;

CREATE VIEW streams AS
SELECT p.pid, s.context, s.stream, s.name, s.priority,
  CASE s.kind WHEN 1 THEN 'blocking' WHEN 2 THEN 'non-blocking' WHEN 3 THEN 'legacy' END AS kind
FROM _streams s JOIN _processes p ON p.id = s.process;

CREATE VIEW windows AS SELECT start_ns, end_ns FROM _windows;

CREATE VIEW notices AS SELECT name, text, data_missing FROM _notices;

CREATE VIEW meta (key, value) AS
SELECT 'source', source FROM _run
UNION ALL SELECT 'command', command FROM _run
UNION ALL SELECT 'host', host FROM _run
UNION ALL SELECT 'ending', ending FROM _run
UNION ALL SELECT 'origin_unix_ns', origin_unix_ns FROM _run
UNION ALL SELECT 'start_ns', start_ns FROM _run
UNION ALL SELECT 'end_ns', end_ns FROM _run
UNION ALL SELECT 'simulated', simulated FROM _run
UNION ALL SELECT 'cpus', nullif(millicpus, 0) / 1000.0 FROM _run
UNION ALL SELECT 'dropped', dropped FROM _run
UNION ALL SELECT 'complete', finished AND dropped = 0
  AND NOT EXISTS (SELECT 1 FROM _notices WHERE data_missing) FROM _run;
)";

}  // namespace kernscope::store
