// Recordings that a test spells out event by event. Its users link kernscope_model.
#pragma once

#include "model/scratch.hpp"

namespace kernscope::testing {

/// Process 0 has the pid 100, and the thread 101. Devices 0 and 1 have the numbers 0 and 3.
class Scene {
 public:
  using Ns = model::Ns;

  explicit Scene(model::Builder& to) : builder(to), catalog(to.catalog()) {
    catalog.run.source = "kernscope";
    builder.add_process({.pid = 100, .name = "app"});
    builder.add_device({.number = 0, .name = "NVIDIA A100", .multiprocessors = 108});
    builder.add_device({.number = 3, .name = "NVIDIA H100", .multiprocessors = 132});
  }

  void add(std::string_view name, model::Event event, model::Label label) {
    const model::Lane lane = model::lane_of(label.kind);
    const bool on_gpu = lane == model::Lane::stream || lane == model::Lane::paging;
    add_on(on_gpu ? model::Track{lane, process, model::unknown, device, 1, stream}
                  : model::Track{lane, process, 101},
           name, event, label);
  }

  void add_on(const model::Track& track, std::string_view name, model::Event event,
              model::Label label) {
    if (track.lane == model::Lane::ranges || track.lane == model::Lane::framework) {
      builder.name_range(event, label, name);
    } else {
      label.name = builder.string(name);
      event.label = builder.label(label);
    }
    event.track = builder.track(track);
    builder.add(event);
  }

  void kernel(std::string_view name, Ns start, Ns end, std::int64_t correlation = 0) {
    add(name, {start, end, correlation, 8},
        {.grid_y = 1, .grid_z = 1, .block_x = 256, .block_y = 1, .block_z = 1, .registers = 32});
  }

  void upload(model::Memory source, Ns start, Ns end, std::int64_t bytes) {
    add("", {start, end, 0, bytes},
        {.kind = model::Kind::copy,
         .direction = model::Direction::host_to_device,
         .source = source,
         .target = model::Memory::device});
  }

  void call(std::string_view name, Ns start, Ns end, std::int64_t correlation = 0) {
    add(name, {start, end, correlation}, {.kind = model::Kind::call});
  }

  void range(std::string_view name, Ns start, Ns end, std::int32_t flags = 0) {
    add(name, {start, end}, {.kind = model::Kind::range, .flags = flags});
  }

  model::Builder& builder;
  model::Catalog& catalog;

  // Where the next events go.
  model::ProcessId process = 0;
  model::DeviceId device = 0;
  std::int32_t stream = 7;
};

using Script = std::function<void(Scene&)>;

inline model::Recording recording_of(const Script& script) {
  return model::scratch_recording([&](model::Builder& builder) {
    Scene scene(builder);
    script(scene);
  });
}

}  // namespace kernscope::testing
