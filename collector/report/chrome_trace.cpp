#include <tsl/robin_map.h>

#include "analysis/memory/ledger.hpp"
#include "analysis/summary.hpp"
#include "report/chrome_events.hpp"
#include "report/chrome_layout.hpp"
#include "report/report.hpp"
#include "spool/call_class.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using model::Ns;

/// The latest calls, by correlation. They are far more than a GPU's queues hold.
class RecentCalls {
 public:
  struct Call {
    Place place;
    Ns start;
  };

  // Of nested calls that share a correlation, the outermost is kept.
  void add(model::ProcessId process, std::int64_t correlation, const Call& call) {
    if (newer_.size() == generation_size) {
      older_.swap(newer_);
      newer_.clear();
    }
    newer_.try_emplace({process, correlation}, call);
  }

  const Call* find(model::ProcessId process, std::int64_t correlation) const {
    for (const Calls* calls : {&newer_, &older_}) {
      if (const auto entry = calls->find({process, correlation}); entry != calls->end()) {
        return &entry->second;
      }
    }
    return nullptr;
  }

 private:
  using Key = std::pair<model::ProcessId, std::int64_t>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      return (static_cast<std::uint64_t>(key.second) * 0x9e3779b97f4a7c15 >> 32) + key.first;
    }
  };
  using Calls = tsl::robin_map<Key, Call, Hash>;

  static constexpr std::size_t generation_size = 100'000;

  Calls newer_, older_;
};

// A call that no rule knows may do so too.
bool may_start_work(std::string_view call) {
  using spool::CallClass;
  const CallClass does = spool::classify_call(call);
  return spool::starts_gpu_work(does) || does == CallClass::prefetch || does == CallClass::other;
}

class ChromeTrace {
 public:
  ChromeTrace(const model::Catalog& catalog, JsonDocument& json)
      : catalog_(catalog), json_(json), layout_(catalog) {
    for (const model::Label& label : catalog.labels) {
      starts_work_.push_back(label.kind == model::Kind::call &&
                             may_start_work(catalog.strings[label.name]));
    }
  }

  // Kineto's way to say how long the recording was.
  void write_span() {
    json_.row([&](JsonRow& row) {
      row.field("ph", "X");
      row.field("cat", "Trace");
      row.field("name", catalog_.run.simulated ? "simulated run" : "run");
      row.field("pid", "Spans");
      row.field("tid", "kernscope");
      write_time(row, "ts", 0);
      write_time(row, "dur", catalog_.run.end - catalog_.run.start);
    });
  }

  void write_event(const model::Event& event) {
    const model::Label& label = catalog_.label(event);
    const model::ProcessId process = catalog_.track(event).process;
    const Place place = layout_.place(event);
    const bool instant = label.kind == model::Kind::mark;
    json_.row([&](JsonRow& row) {
      row.field("ph", instant ? "i" : "X");
      row.field("cat", chrome_category(catalog_, label));
      write_chrome_name(row, catalog_, event);
      write_moment(row, place, event.start);
      instant ? row.field("s", "t") : write_time(row, "dur", event.duration());
      row.object("args",
                 [&] { write_chrome_arguments(row, catalog_, event, layout_.pid_of(process)); });
    });
    if (event.correlation == 0) return;
    if (starts_work_[event.label]) launches_.add(process, event.correlation, {place, event.start});
    if (!model::runs_on_gpu(label.kind)) return;
    if (const RecentCalls::Call* launch = launches_.find(process, event.correlation)) {
      // A flow has one end, so each operation of a graph launch needs its own.
      ++flows_;
      write_flow_end("s", launch->place, launch->start);
      write_flow_end("f", place, event.start);
    }
  }

  // Counters belong to a process, and these to all: they go with the first.
  void write_level(const analysis::Account& account, Ns time) {
    const std::int32_t number =
        account.device != model::unknown ? catalog_.devices[account.device].number : model::unknown;
    json_.row([&](JsonRow& row) {
      row.field("ph", "C");
      row.field("name", pool_text(account.pool, number) + " memory");
      write_moment(row, {layout_.pid_of(0), 0}, time);
      row.object("args", [&] { row.field("bytes", account.level); });
    });
  }

  void write_names() {
    for (const ChromeLayout::Group& group : layout_.groups()) {
      write_metadata("process_name", {group.pid, 0}, "name", valid_utf8(group.name));
    }
    for (const ChromeLayout::Row& row : layout_.rows()) {
      write_metadata("thread_name", row.place, "name", valid_utf8(row.name));
      write_metadata("thread_sort_index", row.place, "sort_index",
                     layout_.rows()[row.beside].place.tid);
    }
  }

 private:
  // Microseconds, from the digits: a double would round them.
  static void write_time(JsonRow& row, std::string_view name, Ns time) {
    row.key(name);
    row.number(fixed_point(time, 3));
  }

  void write_moment(JsonRow& row, const Place& place, Ns time) const {
    row.field("pid", place.pid);
    row.field("tid", place.tid);
    write_time(row, "ts", time - catalog_.run.start);
  }

  void write_flow_end(std::string_view phase, const Place& place, Ns time) {
    json_.row([&](JsonRow& row) {
      row.field("ph", phase);
      row.field("cat", "ac2g");
      row.field("name", "ac2g");
      row.field("id", flows_);
      write_moment(row, place, time);
      if (phase == "f") row.field("bp", "e");
    });
  }

  void write_metadata(std::string_view name, const Place& place, std::string_view key,
                      const auto& value) {
    json_.row([&](JsonRow& row) {
      row.field("ph", "M");
      row.field("name", name);
      write_moment(row, place, catalog_.run.start);
      row.object("args", [&] { row.field(key, value); });
    });
  }

  const model::Catalog& catalog_;
  JsonDocument& json_;
  ChromeLayout layout_;
  std::vector<bool> starts_work_;  // By label.
  RecentCalls launches_;
  std::int64_t flows_ = 0;
};

void write_device(JsonRow& json, const model::Device& device) {
  json.field("id", device.number);
  json.field("name", valid_utf8(device.name));
  json.field("totalGlobalMem", device.memory_bytes);
  json.field("computeMajor", device.compute_major);
  json.field("computeMinor", device.compute_minor);
  json.field("numSms", device.multiprocessors);
  json.field("maxThreadsPerMultiprocessor", device.max_threads_per_multiprocessor);
  json.field("regsPerMultiprocessor", device.registers_per_multiprocessor);
  json.field("sharedMemPerMultiprocessor", device.shared_bytes_per_multiprocessor);
}

void write_header(JsonDocument& json, const model::Catalog& catalog, bool complete) {
  const model::Run& run = catalog.run;
  json.field("schemaVersion", 1);
  if (run.simulated) json.field("simulated", true);
  if (!complete) json.field("complete", false);
  json.field("displayTimeUnit", "ns");
  Ns base_time = run.origin_unix_ns;
  analysis::accumulate(base_time, run.start);
  json.field("baseTimeNanoseconds", base_time);
  json.rows("deviceProperties", catalog.devices, write_device);
  if (catalog.processes.size() == 1 && catalog.processes.front().rank != model::unknown) {
    json.object("distributedInfo", [&] { json.field("rank", catalog.processes.front().rank); });
  }
  if (catalog.windows.empty()) return;
  json.rows("captureWindows", catalog.windows, [&](JsonRow& row, const model::Window& window) {
    row.field("start_ns", window.start - run.start);
    row.field("end_ns", window.end - run.start);
  });
}

}  // namespace

void write_chrome_trace(const model::Recording& recording, Output& out, const Progress& progress) {
  const model::Catalog& catalog = recording.catalog();
  JsonStream stream{out};
  JsonDocument json(stream);
  ChromeTrace trace(catalog, json);
  model::EventStream events(
      recording,
      [](const model::Track& track) {
        return track.lane != model::Lane::details && track.lane != model::Lane::samples &&
               track.lane != model::Lane::memory;
      },
      progress);
  json.object([&] {
    write_header(json, catalog, analysis::is_complete(recording));
    json.array("traceEvents", [&] {
      trace.write_span();
      while (const model::Event* event = events.next()) trace.write_event(*event);
      analysis::for_each_memory_level(recording, [&](const analysis::Account& account, Ns time) {
        trace.write_level(account, time);
      });
      trace.write_names();
    });
  });
  out.line();
}

}  // namespace kernscope::report
