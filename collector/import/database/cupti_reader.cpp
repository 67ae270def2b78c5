#include "import/database/cupti_reader.hpp"

#include "model/names.hpp"

namespace kernscope::import {
namespace {

using model::Event;
using model::Kind;
using model::Label;
using model::Track;

// Kineto's words for CUPTI's kinds of wait, so that all imports agree.
std::string_view wait_name(std::int64_t kind) {
  switch (kind) {
    case 1: return "Event Sync";
    case 2: return "Stream Wait Event";
    case 3: return "Stream Sync";
    case 4: return "Context Sync";
    default: return "Unknown Sync";
  }
}

std::int64_t event_handle(const Column& id) {
  return is_none(id.integer()) ? 0 : id.integer();
}

}  // namespace

CuptiReader::CuptiReader(Tables& tables, Intake& intake, Strings strings, int memory_kind_offset)
    : tables_(tables),
      intake_(intake),
      builder_(intake.builder()),
      strings_(std::move(strings)),
      memory_kind_offset_(memory_kind_offset) {}

model::StringId CuptiReader::name(NameCache& cache, std::int64_t id,
                                  model::StringId (Intake::*spelling)(std::string_view)) {
  if (const auto known = cache.find(id); known != cache.end()) return known->second;
  return cache[id] = (intake_.*spelling)(strings_[id]);
}

model::Memory CuptiReader::memory(const Column& kind) const {
  if (!kind.value()) return model::Memory::unspecified;
  return model::memory_from_cupti(std::int64_t{kind.small()} + memory_kind_offset_);
}

void CuptiReader::read_operations(Rows& rows, Kind kind, auto&& describe) {
  const Column start = rows.required("start"), end = rows.required("end");
  const Column owner = rows.column("globalPid"), ordinal = rows.column("deviceId");
  const Column context = rows.column("contextId"), stream = rows.column("streamId");
  const Column correlation = rows.column("correlationId"), node = rows.column("graphNodeId");
  while (rows.next()) {
    std::optional<Event> event = intake_.timed(kind, start.value(), end.value());
    if (!event) continue;
    event->correlation = correlation.integer();
    event->extra = node.integer();
    Track track{
        .process = process(owner.integer()), .context = context.id(), .stream = stream.id()};
    track.device = device(track.process, ordinal.integer());
    Label label{.kind = kind};
    describe(*event, label, track);
    intake_.add(*event, label, track);
  }
}

void CuptiReader::read_kernels(const std::string& table) {
  Rows rows(tables_, cupti_prefix + table);
  const Column name_id = rows.required("demangledName", "name");
  const Column grid[] = {rows.column("gridX"), rows.column("gridY"), rows.column("gridZ")};
  const Column block[] = {rows.column("blockX"), rows.column("blockY"), rows.column("blockZ")};
  const Column registers = rows.column("registersPerThread");
  const Column static_shared = rows.column("staticSharedMemory");
  const Column dynamic_shared = rows.column("dynamicSharedMemory");
  NameCache names;
  read_operations(rows, Kind::kernel, [&](Event& event, Label& label, const Track&) {
    event.value = grid[0].integer();
    label.name = name(names, name_id.integer(), &Intake::kernel_name);
    label.grid_y = grid[1].small();
    label.grid_z = grid[2].small();
    label.block_x = block[0].small();
    label.block_y = block[1].small();
    label.block_z = block[2].small();
    label.registers = registers.small();
    label.static_shared = static_shared.small();
    label.dynamic_shared = dynamic_shared.small();
  });
}

void CuptiReader::read_copies(const std::string& table) {
  Rows rows(tables_, cupti_prefix + table);
  const Column bytes = rows.column("bytes"), kind = rows.column("copyKind");
  const Column source = rows.column("srcKind"), target = rows.column("dstKind");
  const Column from = rows.column("srcDeviceId"), to = rows.column("dstDeviceId");
  read_operations(rows, Kind::copy, [&](Event& event, Label& label, const Track& track) {
    event.value = bytes.integer();
    label.direction = model::direction_from_cupti(kind.integer());
    label.source = memory(source);
    label.target = memory(target);
    const bool between_devices = label.direction == model::Direction::peer_to_peer ||
                                 label.direction == model::Direction::migration_between_devices;
    if (!between_devices || !from.value() || !to.value()) return;
    label.source_device = device(track.process, from.integer());
    label.target_device = device(track.process, to.integer());
  });
}

void CuptiReader::read_memsets() {
  Rows rows(tables_, cupti_prefix + "MEMSET");
  const Column bytes = rows.column("bytes"), target = rows.column("memKind", "memoryKind");
  read_operations(rows, Kind::memset, [&](Event& event, Label& label, const Track&) {
    event.value = bytes.integer();
    label.target = memory(target);
  });
}

void CuptiReader::read_graphs() {
  Rows rows(tables_, cupti_prefix + "GRAPH_TRACE");
  const Column graph = rows.column("graphId");
  std::int64_t launches = 0;
  read_operations(rows, Kind::kernel, [&](Event&, Label& label, const Track&) {
    label.name = builder_.string(fmt::format("CUDA graph {}", graph.integer()));
    ++launches;
  });
  if (launches == 0) return;
  intake_.catalog().set_notice(
      {"whole-graphs",
       "CUDA graphs were traced whole, so each launch counts as one kernel. To see "
       "inside them, record with `nsys profile --cuda-graph-trace=node`."});
}

void CuptiReader::read_waits() {
  Rows rows(tables_, cupti_prefix + "SYNCHRONIZATION");
  const Column start = rows.required("start"), end = rows.required("end");
  const Column owner = rows.column("globalPid"), correlation = rows.column("correlationId");
  const Column context = rows.column("contextId"), stream = rows.column("streamId");
  const Column kind = rows.column("syncType", "type"), id = rows.column("eventId", "cudaEventId");
  while (rows.next()) {
    std::optional<Event> event = intake_.timed(Kind::call_detail, start.value(), end.value());
    if (!event) continue;
    event->correlation = correlation.integer();
    event->value = event_handle(id);
    intake_.add(*event,
                {.kind = Kind::call_detail,
                 .name = builder_.string(wait_name(kind.integer())),
                 .context = context.id(),
                 .stream = stream.id()},
                {.process = process(owner.integer())});
  }
}

// The rows have no host time, so they take their call's. SQLite does the join, on disk if need be.
void CuptiReader::read_event_records(const std::string& calls_table,
                                     const std::string& same_process) {
  const std::string events = cupti_prefix + "CUDA_EVENT", calls = cupti_prefix + calls_table;
  if (!tables_.has_rows(events)) return;
  const std::vector<std::string> columns = tables_.columns(events);
  const bool has_owner = std::ranges::find(columns, "globalPid") != columns.end();
  Rows rows(tables_, calls,
            fmt::format("CROSS JOIN (SELECT correlationId, {} AS globalPid, contextId, streamId, "
                        "eventId FROM {} GROUP BY 1, 2) AS e "
                        "ON e.correlationId = {}.correlationId AND {}",
                        has_owner ? "globalPid" : "0", events, calls, same_process));
  const Column start = rows.required("start"), correlation = rows.required("correlationId");
  const Column owner = rows.joined("e.globalPid"), id = rows.joined("e.eventId");
  const Column context = rows.joined("e.contextId"), stream = rows.joined("e.streamId");
  while (rows.next()) {
    if (start.integer() == 0) continue;
    intake_.add({.start = start.integer(),
                 .end = start.integer(),
                 .correlation = correlation.integer(),
                 .value = event_handle(id),
                 .extra = correlation.integer()},
                {.kind = Kind::call_detail,
                 .name = builder_.string("Event Record"),
                 .context = context.id(),
                 .stream = stream.id()},
                {.process = process(owner.integer())});
  }
}

void CuptiReader::describe_context(model::ProcessId process, std::int32_t context,
                                   std::int64_t ordinal, std::int32_t default_stream) {
  builder_.context(process, context) = {process, context, device(process, ordinal), default_stream};
  if (default_stream == model::unknown) return;
  builder_.stream(process, context, default_stream).kind = model::StreamKind::legacy;
}

void CuptiReader::describe_stream(model::ProcessId process, std::int32_t context,
                                  std::int32_t stream, std::int64_t flag, std::int32_t priority) {
  model::Stream& entry = builder_.stream(process, context, stream);
  entry.priority = priority;
  // The model numbers the kinds as CUPTI does.
  const bool known = flag > 0 && flag <= static_cast<int>(model::StreamKind::legacy);
  if (known && entry.kind != model::StreamKind::legacy)
    entry.kind = static_cast<model::StreamKind>(flag);
}

DeviceColumns::DeviceColumns(Rows& rows)
    : multiprocessors_(rows.column("smCount", "numMultiprocessors")),
      major_(rows.column("computeMajor", "computeCapabilityMajor")),
      minor_(rows.column("computeMinor", "computeCapabilityMinor")),
      memory_(rows.column("totalMemory", "globalMemorySize")),
      bandwidth_(rows.column("memoryBandwidth")),
      kilobyte_bandwidth_(rows.column("globalMemoryBandwidth")),
      warps_(rows.column("maxWarpsPerSm", "maxWarpsPerMultiprocessor")),
      warp_size_(rows.column("threadsPerWarp", "numThreadsPerWarp")),
      blocks_(rows.column("maxBlocksPerSm", "maxBlocksPerMultiprocessor")),
      registers_(rows.column("maxRegistersPerSm", "maxRegistersPerMultiprocessor")),
      shared_(rows.column("maxShmemPerSm", "maxSharedMemoryPerMultiprocessor")) {}

model::Device DeviceColumns::device() const {
  const auto kilobytes =
      std::clamp<std::int64_t>(kilobyte_bandwidth_.integer(), 0, model::max_total / 1000);
  return {.multiprocessors = multiprocessors_.small(),
          .compute_major = major_.small(),
          .compute_minor = minor_.small(),
          .memory_bytes = memory_.integer(),
          .memory_bandwidth = bandwidth_.value().value_or(kilobytes * 1000),
          .max_threads_per_multiprocessor =
              static_cast<std::int32_t>(std::int64_t{warps_.small()} * warp_size_.small()),
          .max_blocks_per_multiprocessor = blocks_.small(),
          .registers_per_multiprocessor = registers_.small(),
          .shared_bytes_per_multiprocessor = shared_.small()};
}

}  // namespace kernscope::import
