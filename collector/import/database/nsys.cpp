#include "import/database/cupti_reader.hpp"
#include "import/database/formats.hpp"
#include "import/database/nsys_memory.hpp"
#include "import/database/nsys_nvtx.hpp"
#include "import/database/nsys_stacks.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

using model::Kind;

constexpr int memory_kind_offset = 1;         // Its memory kinds are one lower than CUPTI's.
constexpr std::int64_t backtrace_class = 67;  // A second copy of a call that has a backtrace.

class NsysReader : CuptiReader {
 public:
  NsysReader(Tables& tables, Intake& intake)
      : CuptiReader(tables, intake, Strings(tables, "StringIds", "id"), memory_kind_offset),
        places_(tables, intake.builder()) {}

  void read() {
    read_session();
    read_calls();
    read_kernels("KERNEL");
    read_graphs();
    read_copies("MEMCPY");
    read_memsets();
    read_waits();
    read_event_records("RUNTIME",
                       fmt::format("e.globalPid = (globalTid >> {0}) << {0} AND eventClass <> {1}",
                                   NsysPlaces::thread_bits, backtrace_class));
    read_page_faults("CUDA_UM_CPU_PAGE_FAULT_EVENTS", "CPU page fault");
    read_page_faults("CUDA_UM_GPU_PAGE_FAULT_EVENTS", "GPU page faults");
    read_nsys_memory(tables_, places_, intake_);
    read_nsys_nvtx(tables_, strings_, places_, intake_);
    for (const char* kind : {"COLLECTIVES", "P2P", "START_WAIT", "OTHER"}) read_mpi_calls(kind);
    read_overhead(cupti_prefix + "OVERHEAD", "");
    read_overhead("PROFILER_OVERHEAD", "profiler: ");
    read_contexts("TARGET_INFO_CUDA_CONTEXT_INFO");
    read_contexts("TARGET_INFO_CUDA_NULL_STREAM");
    read_streams("TARGET_INFO_CUDA_STREAM");
    read_streams("TARGET_INFO_NVTX_CUDA_STREAM");
    read_warnings();
    read_ranks();
    read_nsys_stacks(tables_, strings_, places_, intake_);
    places_.add_names(strings_);
  }

 private:
  model::ProcessId process(std::int64_t global_id) override { return places_.process(global_id); }

  model::DeviceId device(model::ProcessId process, std::int64_t ordinal) override {
    return places_.device(process, ordinal);
  }

  void read_session() {
    model::Run& run = intake_.catalog().run;
    run.source = "nsys";
    run.command = read_nsys_command(tables_);
    Rows session(tables_, "TARGET_INFO_SESSION_START_TIME");
    const Column origin = session.column("utcEpochNs");
    if (session.next()) run.origin_unix_ns = origin.integer();
    Rows details(tables_, "ANALYSIS_DETAILS");
    const Column duration = details.column("duration");
    while (details.next()) intake_.cover(0, duration.integer());
    // Nothing else of this table is read, as it holds the environment.
    Rows system(tables_, "TARGET_INFO_SYSTEM_ENV");
    const Column key = system.column("name"), value = system.column("value");
    while (system.next()) {
      if (key.text() == "Hostname") run.host = valid_utf8(value.text());
    }
  }

  void read_calls() {
    Rows rows(tables_, cupti_prefix + "RUNTIME");
    const Column start = rows.required("start"), end = rows.required("end");
    const Column name_id = rows.required("nameId"), event_class = rows.column("eventClass");
    const Column thread = rows.column("globalTid"), correlation = rows.column("correlationId");
    const Column result = rows.column("returnValue");
    NameCache names;
    while (rows.next()) {
      if (event_class.integer() == backtrace_class) continue;
      std::optional<model::Event> event = intake_.timed(Kind::call, start.value(), end.value());
      if (!event) continue;
      event->correlation = correlation.integer();
      intake_.add(*event,
                  {.kind = Kind::call,
                   .name = name(names, name_id.integer(), &Intake::call_name),
                   .result = result.small()},
                  places_.thread_track(thread.integer()));
    }
  }

  // Older versions gave these as NVTX ranges in this domain. A call that completes several requests
  // has a row for each.
  void read_mpi_calls(std::string_view kind) {
    Rows rows(tables_, fmt::format("MPI_{}_EVENTS", kind));
    const Column start = rows.required("start"), end = rows.required("end");
    const Column thread = rows.column("globalTid"), name_id = rows.column("textId");
    std::map<std::int64_t, model::Ns> last_starts;
    while (rows.next()) {
      if (!end.value()) continue;
      const auto [last, is_first] = last_starts.try_emplace(thread.integer(), start.integer());
      if (!is_first && std::exchange(last->second, start.integer()) == start.integer()) continue;
      if (const auto event = intake_.timed(Kind::range, start.value(), end.value())) {
        intake_.add_named(*event, {.kind = Kind::range, .domain = builder_.string("MPI")},
                          places_.thread_track(thread.integer()), strings_[name_id.integer()]);
      }
    }
  }

  // Older versions have no such table, and name a thread after the rank.
  void read_ranks() {
    const auto set_rank = [&](std::int64_t thread, std::int32_t rank) {
      const auto process = places_.known_process(thread);
      if (process && rank >= 0) intake_.catalog().processes[*process].rank = rank;
    };
    constexpr std::string_view prefix = "MPI Rank ";
    for (const auto& [thread, name] : places_.given_thread_names()) {
      if (!name.starts_with(prefix)) continue;
      set_rank(thread, number_in<std::int32_t>(name.substr(prefix.size())).value_or(-1));
    }
    Rows rows(tables_, "MPI_RANKS");
    const Column thread = rows.column("globalTid"), rank = rows.column("rank");
    while (rows.next()) set_rank(thread.integer(), rank.id());
  }

  void read_page_faults(const std::string& table, std::string_view name) {
    Rows rows(tables_, table);
    const Column start = rows.required("start"), end = rows.column("end", "start");
    const Column owner = rows.column("globalPid"), ordinal = rows.column("deviceId");
    const Column faults = rows.column("numberOfPageFaults");
    while (rows.next()) {
      std::optional<model::Event> event = intake_.timed(Kind::paging, start.value(), end.value());
      if (!event) continue;
      event->value = faults.value().value_or(1);
      model::Track track{.process = process(owner.integer())};
      if (ordinal.value()) track.device = device(track.process, ordinal.integer());
      intake_.add(*event, {.kind = Kind::paging, .name = builder_.string(name)}, track);
    }
  }

  void read_overhead(const std::string& table, const std::string& prefix) {
    Rows rows(tables_, table);
    const Column start = rows.required("start"), end = rows.required("end");
    const Column thread = rows.column("globalTid"), name_id = rows.column("nameId");
    const Column correlation = rows.column("correlationId");
    while (rows.next()) {
      if (!places_.known_process(thread.integer())) continue;
      std::optional<model::Event> event = intake_.timed(Kind::overhead, start.value(), end.value());
      if (!event) continue;
      event->correlation = correlation.integer();
      intake_.add(*event,
                  {.kind = Kind::overhead,
                   .name = intake_.overhead_name(strings_[name_id.integer()], prefix)},
                  places_.thread_track(thread.integer()));
    }
  }

  void read_contexts(const std::string& table) {
    Rows rows(tables_, table);
    const Column pid = rows.column("processId"), context = rows.column("contextId");
    const Column ordinal = rows.column("deviceId"),
                 stream = rows.column("nullStreamId", "streamId");
    while (rows.next()) {
      if (const auto owner = places_.known_pid(pid.integer())) {
        describe_context(*owner, context.id(), ordinal.integer(), stream.id());
      }
    }
  }

  // One table has the kinds of streams, and another the names that NVTX gave them.
  void read_streams(const std::string& table) {
    Rows rows(tables_, table);
    const Column pid = rows.column("processId"), context = rows.column("contextId");
    const Column stream = rows.column("streamId"), flag = rows.column("flag");
    const Column priority = rows.column("priority"), name = rows.column("name");
    while (rows.next()) {
      const auto owner = places_.known_pid(pid.integer());
      if (!owner) continue;
      if (name.text().empty()) {
        describe_stream(*owner, context.id(), stream.id(), flag.integer(), priority.small());
      } else {
        builder_.stream(*owner, context.id(), stream.id()).name = valid_utf8(name.text());
      }
    }
  }

  void read_warnings() {
    Rows rows(tables_, "DIAGNOSTIC_EVENT");
    const Column text = rows.column("text"), owner = rows.column("globalPid");
    while (rows.next()) {
      if (!text.text().starts_with("Not all CUDA events might have been collected")) continue;
      if (!places_.known_process(owner.integer())) continue;
      intake_.catalog().set_notice(
          {"nsys-lost-events", "Nsight Systems warned that it may have missed CUDA events.", true});
    }
  }

  NsysPlaces places_;
};

}  // namespace

void read_nsys(Tables& tables, Intake& intake) {
  NsysReader(tables, intake).read();
}

}  // namespace kernscope::import
