// A GPU with round numbers, on which a test spells out a program and gets its recording.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>

#include "analysis/summary.hpp"
#include "testing/scene.hpp"

namespace kernscope::testing {

using model::Ns;

inline constexpr Ns us = 1000, ms = 1000 * us;

/// A call takes 4 us, and its work starts as it ends or once the stream is free. A wait takes no
/// time beyond that of the work. Streams do not hold each other up.
class Machine {
 public:
  static constexpr Ns call_cost = 4 * us;

  explicit Machine(model::Builder& builder) : scene(builder) {
    builder.context(0, 1).device = 0;
    builder.context(0, 2).device = 1;
  }

  void host(Ns duration) { now += duration; }

  void launch(Ns duration, std::string_view name = "work", std::int64_t blocks = 1000) {
    const Ns end = now + call_cost;
    enqueue(name, {.grid_y = 1, .grid_z = 1, .block_x = 256, .block_y = 1, .block_z = 1}, end,
            duration, blocks);
    call("cudaLaunchKernel", end);
  }

  /// A blocking copy. Its call ends with it.
  void copy(model::Direction direction, std::int64_t bytes, Ns duration) {
    const bool up = direction == model::Direction::host_to_device;
    call("cudaMemcpy", enqueue("",
                               {.kind = model::Kind::copy,
                                .direction = direction,
                                .source = up ? model::Memory::pageable : model::Memory::device,
                                .target = up ? model::Memory::device : model::Memory::pageable},
                               now + call_cost, duration, bytes));
  }
  void read() { copy(model::Direction::device_to_host, 4, 2 * us); }

  Ns drained() const {
    Ns latest = now;
    for (const auto& [key, tail] : tails_)
      latest = std::max(latest, key.first == device ? tail : 0);
    return latest;
  }
  void sync() { call("cudaDeviceSynchronize", drained(), false); }
  void sync_stream() { call("cudaStreamSynchronize", std::max(now, tail())); }
  void allocate(Ns cost) { call("cudaMalloc", now + cost, false); }
  void free(Ns cost) { call("cudaFree", drained() + cost, false); }

  void record(std::int64_t event) {
    events_[event] = std::max(now, tail());
    call("cudaEventRecord", now, true, event);
  }
  void wait_in_stream(std::int64_t event) {
    tail() = std::max(tail(), events_[event]);
    call("cudaStreamWaitEvent", now, true, event);
  }
  void elapsed(std::int64_t start, std::int64_t stop) {
    call("cudaEventElapsedTime", now, false, start, stop);
  }
  void poll(std::int64_t event) {
    for (bool done = false; !done;) {
      done = events_[event] <= now;
      call("cudaEventQuery", now + us, false, event, 0, done ? 0 : 600);
    }
  }

  model::SiteId site(int line, std::string_view function = "main", model::SiteId caller = 0) {
    model::Builder& builder = scene.builder;
    return builder.site({builder.string(file), line, builder.string(function), caller, ordinal});
  }
  void clock(int line, std::string_view function = "main", model::SiteId caller = 0) {
    add("monotonic", {now, now},
        {.kind = model::Kind::clock_read, .site = site(line, function, caller)});
    // A read comes before the call that follows it.
    ++now;
  }

  void note(std::string_view name, double value, std::string_view domain = "kernscope.note") {
    const bool is_whole = std::abs(value) < 1e15 && value == std::floor(value);
    add(name,
        {now, now, 0,
         is_whole ? static_cast<std::int64_t>(value) : std::bit_cast<std::int64_t>(value)},
        {.kind = model::Kind::mark,
         .flags = is_whole ? model::flag::integer_payload : model::flag::real_payload,
         .domain = scene.builder.string(domain)});
  }

  void range(std::string_view name, const std::function<void()>& body,
             model::Kind kind = model::Kind::range) {
    const Ns start = now;
    body();
    add(name, {start, now}, {.kind = kind});
  }

  void overhead(std::string_view name, Ns duration) {
    add(name, {now, now + duration}, {.kind = model::Kind::overhead});
    now += duration;
  }

  void call(std::string_view name, Ns end, bool has_stream = true, std::int64_t value = 0,
            std::int64_t extra = 0, std::int32_t result = 0) {
    add(name, {now, end, correlation_++, value, extra},
        {.kind = model::Kind::call,
         .result = result,
         .context = device + 1,
         .stream = has_stream ? stream : model::unknown,
         .site = std::exchange(next_site, 0)});
    now = end;
  }

  Scene scene;
  Ns now = ms;
  std::int64_t thread = 101;
  model::DeviceId device = 0;
  std::int32_t stream = 7;
  model::SiteId next_site = 0;
  std::int32_t ordinal = 0;
  const char* file = "/src/app.cu";

 private:
  Ns& tail() { return tails_[{device, stream}]; }

  Ns enqueue(std::string_view name, const model::Label& label, Ns issued, Ns duration,
             std::int64_t value) {
    const Ns start = std::max(issued, tail());
    add(name, {start, start + duration, correlation_, value}, label);
    return tail() = start + duration;
  }

  void add(std::string_view name, model::Event event, model::Label label) {
    const model::Lane lane = model::lane_of(label.kind);
    scene.add_on(lane == model::Lane::stream
                     ? model::Track{lane, 0, model::unknown, device, device + 1, stream}
                     : model::Track{lane, 0, thread},
                 name, event, label);
  }

  std::int64_t correlation_ = 1;
  std::map<std::pair<model::DeviceId, std::int32_t>, Ns> tails_;
  std::map<std::int64_t, Ns> events_;
};

inline analysis::Summary summary_of(const std::function<void(Machine&)>& program,
                                    const analysis::Settings& settings = {}) {
  return analysis::summarize(model::scratch_recording([&](model::Builder& builder) {
                               Machine machine(builder);
                               program(machine);
                             }),
                             no_progress, settings);
}

inline void expect_near(Ns actual, Ns expected, Ns tolerance) {
  EXPECT_LE(std::abs(actual - expected), tolerance) << actual << " against " << expected;
}

inline void repeat(int count, const std::function<void()>& body) {
  for (int round = 0; round < count; ++round) body();
}

inline std::vector<std::string> finding_ids(const analysis::Summary& summary) {
  std::vector<std::string> ids;
  ids.reserve(summary.findings.size());
  for (const analysis::Finding& finding : summary.findings) ids.push_back(finding.id);
  return ids;
}

/// An empty one if there is none.
inline analysis::Finding finding(const analysis::Summary& summary, std::string_view id) {
  const auto found = std::ranges::find(summary.findings, id, &analysis::Finding::id);
  return found != summary.findings.end() ? *found : analysis::Finding{};
}

}  // namespace kernscope::testing
