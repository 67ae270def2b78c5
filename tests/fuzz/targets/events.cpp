// Any events that a reader would let through, however senseless together.
#include <optional>

#include "model/limits.hpp"
#include "targets/targets.hpp"
#include "testing/scene.hpp"

namespace kernscope::fuzz {
namespace {

using model::Kind;

constexpr std::pair<Kind, std::string_view> things[] = {
    {Kind::call, "cudaLaunchKernel"},
    {Kind::kernel, "void k<1>(int)"},
    {Kind::call, "cudaDeviceSynchronize"},
    {Kind::clock_read, "monotonic"},
    {Kind::range, "step"},
    {Kind::call, "cudaMemcpy"},
    {Kind::copy, ""},
    {Kind::call, "cudaMalloc"},
    {Kind::call, "cudaFree"},
    {Kind::sample, "computing"},
    {Kind::call, "cudaEventRecord"},
    {Kind::call, "cudaStreamWaitEvent"},
    {Kind::call, "cudaEventSynchronize"},
    {Kind::call, "cudaEventElapsedTime"},
    {Kind::call, "cudaStreamSynchronize"},
    {Kind::call, "cudaGraphLaunch"},
    {Kind::kernel, "ncclDevKernel_AllReduce"},
    {Kind::memset, ""},
    {Kind::mark, "frontier"},
    {Kind::framework_op, "aten::add"},
    {Kind::python_frame, "train.py(3): main"},
    {Kind::overhead, "lazy function loading"},
    {Kind::call_detail, "Stream Sync"},
    {Kind::call_detail, "Event Record"},
    {Kind::paging, "GPU page faults"},
    {Kind::memory, "allocation"},
    {Kind::memory, "tensor"},
    {Kind::memory, "tensor totals"},
    {Kind::memory, "tensor failure"},
    {Kind::memory, "virtual memory"},
    {Kind::memory, "mapping"},
    {Kind::memory, "context end"},
};

constexpr std::size_t site_count = 4;

struct Step {
  std::uint8_t thing, place, flags;
  std::int8_t correlation;  // Counted back from this step's number.
  std::uint16_t pause, duration, value, extra;
};

model::Label label_for(const Step& step, Kind kind, model::Builder& builder) {
  model::Label label{.kind = kind, .flags = step.flags % 64};
  label.result = step.flags >= 192 ? 2 : 0;
  label.context = 1;
  label.stream = 7 + step.place / 4 % 2;
  label.site = step.place / 16 % site_count;
  label.block_x = label.grid_y = label.registers =
      static_cast<std::int32_t>(telling_number(step.extra));
  label.direction = static_cast<model::Direction>(step.flags % 9);
  label.source = label.target = static_cast<model::Memory>(step.flags % 6);
  if (kind == Kind::mark) label.domain = builder.string("kernscope.note");
  return label;
}

void play(std::string_view input, testing::Scene& scene) {
  for (model::SiteId site = 1; site < site_count; ++site) {
    scene.builder.site({scene.builder.string("app.cu"), static_cast<std::int32_t>(site),
                        scene.builder.string("main"), site - 1});
  }
  scene.builder.add_process({.pid = 200, .rank = 1});
  model::TotalsGuard guard;
  model::Ns now = 0;
  for (std::int64_t number = 1; !input.empty(); ++number) {
    const auto step = take<Step>(input);
    const auto [kind, name] = things[step.thing % std::size(things)];
    now = model::checked_time(now + model::checked_time(telling_number(step.pause)));
    model::Event event{now, now + model::checked_time(telling_number(step.duration)),
                       number - step.correlation, telling_number(step.value),
                       telling_number(step.extra)};
    if (event.end < event.start) std::swap(event.start, event.end);
    if (kind == Kind::sample) event.value = step.value % site_count;
    guard.add(event, kind);

    const model::Label label = label_for(step, kind, scene.builder);
    model::Track track{lane_of(kind), step.place / 8 % 2, 101 + step.place % 2};
    if (track.lane == model::Lane::stream) {
      track = {track.lane, track.process, model::unknown, step.place / 2 % 2, 1, label.stream};
    } else if (kind == Kind::memory || kind == Kind::paging) {
      track.device = step.place / 2 % 3 - 1;
    }
    scene.add_on(track, name, event, label);
  }
  scene.builder.flush();
  model::TotalsGuard::check_span(scene.catalog);
}

bool accepts_events(std::string_view input) {
  std::optional<model::Recording> recording;
  try {
    recording = testing::recording_of([&](testing::Scene& scene) { play(input, scene); });
  } catch (const Error&) {
    return false;
  }
  use_in_every_way(std::move(*recording));
  return true;
}

// The first few things make a loop, and the rest stand once.
std::string seed_of(std::uint8_t thing_count, int rounds) {
  std::string seed;
  for (int round = 0; round < rounds; ++round) {
    for (std::uint8_t thing = 0; thing < thing_count; ++thing) {
      const auto follows_launch = static_cast<std::int8_t>(runs_on_gpu(things[thing].first));
      seed += bytes_of(Step{thing, 16, 1, follows_launch, 8001, 6001, 401, 9});
    }
  }
  return seed;
}

}  // namespace

Target events_target() {
  return {"events", accepts_events, [] {
            return std::vector{seed_of(4, 12), seed_of(10, 5), seed_of(std::size(things), 1)};
          }};
}

}  // namespace kernscope::fuzz
