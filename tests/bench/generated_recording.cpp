#include "generated_recording.hpp"

#include <fstream>
#include <random>
#include <utility>

#include "model/builder.hpp"
#include "store/store.hpp"

namespace kernscope::testing {
namespace {

using model::Kind;
using model::LabelId;
using model::Lane;
using model::Ns;

constexpr Ns us = 1000;
constexpr int launches_per_step = 6;
constexpr std::int64_t events_per_step = 2 * (launches_per_step + 1) + 3 + 2;

class Program {
 public:
  explicit Program(model::Builder& builder) : builder_(builder) {
    builder.catalog().run = {.source = "kernscope", .command = "generated", .simulated = true};
    builder.add_process({.pid = 100, .name = "generated"});
    builder.add_device({.name = "Simulated GPU", .multiprocessors = 132});
    builder.context(0, 1).device = 0;
    for (const char* name : {"clear", "expand", "filter", "relax", "compact", "count"}) {
      kernels_.push_back(kernel(name));
      launches_.push_back(on_line(Kind::call, "cudaLaunchKernel", 20 + std::ssize(launches_)));
    }
  }

  void step(std::int64_t number, bool straggles) {
    const Ns start = now_;
    // Now and then the host has work of its own.
    now_ += number % 997 == 0 ? vary(3000 * us) : vary(2 * us);
    const Ns advance = now_;
    add(clocks_, start_clock_, now_, now_);
    for (int index = 0; index < launches_per_step; ++index) {
      const bool is_long = straggles && index == 1;
      launch(index, is_long ? kernel("straggler") : kernels_[index],
             is_long ? 20'000 * us : vary(index == 3 ? 70 * us : 2 * us));
    }
    add(clocks_, stop_clock_, now_, now_);
    add(ranges_, advance_, advance, now_);
    const Ns check = now_ += 100;
    read_back();
    add(ranges_, check_, check, now_);
    builder_.add({start, now_, 0, 0, number, step_, ranges_});
    now_ += 100;
  }

 private:
  Ns vary(Ns typical) { return typical / 2 + static_cast<Ns>(random_() % typical); }

  void add(model::TrackId track, LabelId label, Ns start, Ns end, std::int64_t correlation = 0,
           std::int64_t value = 0) {
    builder_.add({start, end, correlation, value, 0, label, track});
  }

  void launch(int index, LabelId label, Ns duration) {
    const int stream = index == 2 ? 1 : 0;
    const Ns called = now_ + vary(500);
    now_ = called + vary(4 * us);
    add(calls_, launches_[index], called, now_, ++correlation_);
    const Ns start = std::max(now_, free_[stream]) + us;
    add(streams_[stream], label, start, free_[stream] = start + duration, correlation_, vary(512));
  }

  void read_back() {
    const Ns start = std::max({now_ + 3 * us, free_[0], free_[1]}) + us;
    add(streams_[0], copy_, start, free_[0] = start + vary(us), ++correlation_, 4);
    const Ns called = std::exchange(now_, free_[0] + vary(6 * us));
    add(calls_, memcpy_, called, now_, correlation_, 4);
  }

  LabelId kernel(std::string_view name) {
    return builder_.label({Kind::kernel, builder_.string(name), 0, 1, 1, 256, 1, 1, 32});
  }
  LabelId range(std::string_view name, std::int32_t flags = 0) {
    return builder_.label({Kind::range, builder_.string(name), flags});
  }
  LabelId on_line(Kind kind, std::string_view name, std::int64_t line) {
    const model::SiteId site = builder_.site(
        {builder_.string("solve.cu"), static_cast<std::int32_t>(line), builder_.string("solve")});
    return builder_.label({.kind = kind, .name = builder_.string(name), .site = site});
  }
  model::TrackId stream(std::int32_t number) {
    return builder_.track({Lane::stream, 0, model::unknown, 0, 1, number});
  }

  model::Builder& builder_;
  const model::TrackId calls_ = builder_.track({Lane::calls, 0, 100}),
                       ranges_ = builder_.track({Lane::ranges, 0, 100}),
                       clocks_ = builder_.track({Lane::clocks, 0, 100}),
                       streams_[2] = {stream(7), stream(8)};
  const LabelId step_ = range("step#", model::flag::numbered), advance_ = range("advance"),
                check_ = range("check"), start_clock_ = on_line(Kind::clock_read, "monotonic", 19),
                stop_clock_ = on_line(Kind::clock_read, "monotonic", 26),
                memcpy_ = on_line(Kind::call, "cudaMemcpy", 28),
                copy_ = builder_.label({.kind = Kind::copy,
                                        .direction = model::Direction::device_to_host,
                                        .source = model::Memory::device,
                                        .target = model::Memory::pageable});
  std::vector<LabelId> kernels_, launches_;

  std::minstd_rand random_{1};
  Ns now_ = 0, free_[2] = {};
  std::int64_t correlation_ = 0;
};

}  // namespace

void generate_recording(std::int64_t events, const std::string& path) {
  std::ofstream{path}.close();
  store::Writer writer(path);
  model::Builder builder(writer);
  Program program(builder);
  const std::int64_t steps = (events + events_per_step - 1) / events_per_step;
  for (std::int64_t step = 0; step < steps; ++step) program.step(step, step == steps * 3 / 5);
  builder.flush();
  writer.commit(builder.catalog());
}

}  // namespace kernscope::testing
