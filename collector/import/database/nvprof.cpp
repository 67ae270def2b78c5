#include <array>

#include "import/database/callback_names.hpp"
#include "import/database/cupti_reader.hpp"
#include "import/database/formats.hpp"
#include "import/device_list.hpp"
#include "model/names.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

using model::Kind;

// nvprof writes a file for each process.
constexpr model::ProcessId only_process = 0;

// CUPTI's numbers.
enum ObjectKind : std::uint8_t { process_object = 1, thread_object = 2, stream_object = 5 };
enum MarkerFlag : std::uint8_t { instant = 1, opens = 2, closes = 4 };
enum CounterKind : std::uint8_t {
  to_device = 1,
  to_host = 2,
  cpu_fault = 3,
  gpu_faults = 4,
  between_devices = 8,
};

// A pid and a thread; or a device, a context and a stream.
std::array<std::uint32_t, 3> object_ids(const Column& blob) {
  std::array<std::uint32_t, 3> ids{};
  blob.text().copy(reinterpret_cast<char*>(ids.data()), sizeof ids);
  return ids;
}

model::Direction migration_of(std::int64_t counter_kind) {
  switch (counter_kind) {
    case to_device: return model::Direction::migration_to_device;
    case to_host: return model::Direction::migration_to_host;
    case between_devices: return model::Direction::migration_between_devices;
    default: return model::Direction::unspecified;
  }
}

class NvprofReader : CuptiReader {
 public:
  NvprofReader(Tables& tables, Intake& intake)
      : CuptiReader(tables, intake, Strings(tables, "StringTable", "_id_"), 0) {}

  void read() {
    intake_.catalog().run.source = "nvprof";
    builder_.add_process({});
    read_devices();
    read_calls("RUNTIME", runtime_call_name);
    read_calls("DRIVER", driver_call_name);
    read_kernels("CONCURRENT_KERNEL");
    read_kernels("KERNEL");
    read_graphs();
    read_copies("MEMCPY");
    read_copies("MEMCPY2");
    read_memsets();
    read_waits();
    read_event_records("RUNTIME", "1");
    read_event_records("DRIVER", "1");
    read_paging();
    read_overhead();
    read_markers();
    read_contexts();
    read_streams();
    read_names();
  }

 private:
  struct Marker {
    model::Ns start = 0;
    std::int64_t id = 0, thread = 0, name = 0, domain = 0;
  };

  model::ProcessId process(std::int64_t /*global_id*/) override { return only_process; }

  model::DeviceId device(model::ProcessId /*process*/, std::int64_t ordinal) override {
    return gpus_.use(ordinal, ordinal);
  }

  model::Process& owner() { return intake_.catalog().processes[only_process]; }

  // String 0 is a placeholder for none.
  std::string_view text(std::int64_t id) { return id == 0 ? "" : strings_[id]; }

  void read_devices() {
    Rows rows(tables_, cupti_prefix + "DEVICE");
    const Column id = rows.column("id"), name = rows.column("name"), uuid = rows.column("uuid");
    const DeviceColumns properties(rows);
    while (rows.next()) {
      model::Device gpu = properties.device();
      gpu.name = text(name.integer());
      gpu.uuid = model::uuid_text(uuid.text());
      gpus_.describe(id.integer(), gpu);
    }
  }

  void read_calls(const std::string& table, std::string (*name_of)(std::int64_t)) {
    Rows rows(tables_, cupti_prefix + table);
    const Column start = rows.required("start"), end = rows.required("end");
    const Column callback = rows.required("cbid"), result = rows.column("returnValue");
    const Column pid = rows.column("processId"), thread = rows.column("threadId");
    const Column correlation = rows.column("correlationId");
    NameCache names;
    while (rows.next()) {
      std::optional<model::Event> event = intake_.timed(Kind::call, start.value(), end.value());
      if (!event) continue;
      event->correlation = correlation.integer();
      if (owner().pid == 0) owner().pid = pid.integer();
      model::StringId& name = names[callback.integer()];
      if (name == 0) name = intake_.call_name(name_of(callback.integer()));
      intake_.add(*event, {.kind = Kind::call, .name = name, .result = result.small()},
                  {.thread = static_cast<std::uint32_t>(thread.integer())});
    }
  }

  void read_paging() {
    Rows rows(tables_, cupti_prefix + "UNIFIED_MEMORY_COUNTER");
    const Column start = rows.required("start"), end = rows.required("end");
    const Column counter = rows.required("counterKind"), value = rows.column("value");
    const Column from = rows.column("srcId"), to = rows.column("dstId");
    while (rows.next()) {
      const std::int64_t kind = counter.integer();
      model::Label label{.kind = Kind::paging, .direction = migration_of(kind)};
      const std::string_view name = kind == cpu_fault    ? "CPU page fault"
                                    : kind == gpu_faults ? "GPU page faults"
                                                         : model::name_of(label.direction);
      if (name.empty()) continue;
      // A row for a CPU fault is one instant, and its value is an address.
      auto event =
          intake_.timed(Kind::paging, start.value(), (kind == cpu_fault ? start : end).value());
      if (!event) continue;
      event->value = kind == cpu_fault ? 1 : value.integer();
      label.name = builder_.string(name);
      model::Track track;
      if (kind != cpu_fault) {
        track.device = device(only_process, (kind == to_host ? from : to).integer());
      }
      if (kind == between_devices) {
        label.source_device = device(only_process, from.integer());
        label.target_device = track.device;
      }
      intake_.add(*event, label, track);
    }
  }

  void read_overhead() {
    Rows rows(tables_, cupti_prefix + "OVERHEAD");
    const Column start = rows.required("start"), end = rows.required("end");
    const Column kind = rows.column("overheadKind");
    const Column object_kind = rows.column("objectKind"), object = rows.column("objectId");
    while (rows.next()) {
      const auto event = intake_.timed(Kind::overhead, start.value(), end.value());
      if (!event) continue;
      model::Track track;
      if (object_kind.integer() == thread_object) track.thread = object_ids(object)[1];
      const std::string_view name = model::overhead_name_from_cupti(kind.integer());
      intake_.add(*event, {.kind = Kind::overhead, .name = builder_.string(name)}, track);
    }
  }

  void add_marker(Kind kind, const Marker& range, model::Ns end, std::int32_t flags) {
    if (const auto event = intake_.timed(kind, range.start, end)) {
      const model::Label label{
          .kind = kind, .flags = flags, .domain = builder_.string(text(range.domain))};
      intake_.add_named(*event, label, {.thread = range.thread}, text(range.name));
    }
  }

  // Sorted so, the row that closes a range follows the one that opens it.
  void read_markers() {
    Rows rows(tables_, cupti_prefix + "MARKER", fmt::format("ORDER BY id, flags & {}", +closes));
    const Column flags = rows.required("flags"), time = rows.required("timestamp");
    const Column id = rows.required("id"), object = rows.column("objectId");
    const Column name = rows.column("name"), domain = rows.column("domain");
    const model::Ns end_of_run = intake_.latest();
    std::optional<Marker> open;
    const auto give_up_on_open = [&] {
      if (!open) return;
      add_marker(Kind::range, *open, std::max(end_of_run, open->start), model::flag::unfinished);
      open.reset();
    };
    while (rows.next()) {
      const std::int64_t thread = object_ids(object)[1];
      if ((flags.integer() & (instant | opens)) != 0) {
        give_up_on_open();
        open = Marker{time.integer(), id.integer(), thread, name.integer(), domain.integer()};
        if ((flags.integer() & opens) != 0) continue;
        add_marker(Kind::mark, *open, open->start, 0);
        open.reset();
      } else if ((flags.integer() & closes) != 0 && open && open->id == id.integer()) {
        add_marker(Kind::range, *open, time.integer(),
                   thread == open->thread ? 0 : model::flag::start_end);
        open.reset();
      }
    }
    give_up_on_open();
  }

  void read_contexts() {
    Rows rows(tables_, cupti_prefix + "CONTEXT");
    const Column context = rows.column("contextId"), ordinal = rows.column("deviceId");
    const Column stream = rows.column("nullStreamId");
    while (rows.next())
      describe_context(only_process, context.id(), ordinal.integer(), stream.id());
  }

  void read_streams() {
    Rows rows(tables_, cupti_prefix + "STREAM");
    const Column context = rows.column("contextId"), stream = rows.column("streamId");
    const Column flag = rows.column("flag"), priority = rows.column("priority");
    while (rows.next()) {
      describe_stream(only_process, context.id(), stream.id(), flag.integer(), priority.small());
    }
  }

  void read_names() {
    Rows rows(tables_, cupti_prefix + "NAME");
    const Column kind = rows.column("objectKind"), object = rows.column("objectId");
    const Column name_id = rows.column("name");
    while (rows.next()) {
      const auto ids = object_ids(object);
      const std::string name = valid_utf8(text(name_id.integer()));
      if (kind.integer() == process_object) {
        owner().pid = ids[0];
        owner().name = name;
      } else if (kind.integer() == thread_object) {
        builder_.name_thread(only_process, ids[1], name);
      } else if (kind.integer() == stream_object) {
        const auto context = static_cast<std::int32_t>(ids[1]);
        builder_.stream(only_process, context, static_cast<std::int32_t>(ids[2])).name = name;
      }
    }
  }

  DeviceList gpus_{builder_};
};

}  // namespace

void read_nvprof(Tables& tables, Intake& intake) {
  NvprofReader(tables, intake).read();
}

}  // namespace kernscope::import
