// The collector's bookkeeping, on round numbers.

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "model/scratch.hpp"
#include "record/capture.hpp"
#include "record/clocks.hpp"
#include "record/device_map.hpp"
#include "record/ledger.hpp"
#include "spool/call_class.hpp"
#include "spool/text_hash.hpp"
#include "support/command_line.hpp"

namespace kernscope::record {
namespace {

using Expect = Ledger::Expect;
using Switch = Capture::Switch;
using Windows = std::vector<model::Window>;

constexpr model::Ns second = 1'000'000'000;

TEST(TickClock, FollowsAChangeOfRate) {
  TickClock clock;
  clock.add({1000, 0});
  clock.add({3000, 1000});
  clock.add({7000, 2000});
  EXPECT_EQ(clock.time_of(2000), 500);
  EXPECT_EQ(clock.time_of(5000), 1500);
  EXPECT_EQ(clock.time_of(800), -100);
  EXPECT_EQ(clock.time_of(7400), 2100);
}

TEST(CuptiClock, FollowsAStepButNotNoise) {
  CuptiClock clock;
  clock.add(50 * second, 0);
  clock.add(51 * second + 300, second);
  clock.add(62 * second, 2 * second);
  EXPECT_EQ(clock.time_of(51 * second + 500), second + 500);
  EXPECT_EQ(clock.time_of(63 * second), 3 * second);
}

TEST(Capture, IsOnWhileAnyProcessHoldsTheSwitch) {
  Capture capture({.capture_range = "step"});
  capture.turn(Switch::range, true, 10);
  capture.turn(Switch::range, true, 20);
  capture.turn(Switch::range, false, 30);
  capture.turn(Switch::profiler, false, 35);
  capture.turn(Switch::range, false, 40);
  capture.turn(Switch::range, true, 60);
  EXPECT_EQ(capture.windows_until(100), (Windows{{10, 40}, {60, 100}}));
  EXPECT_FALSE(capture.contains(50));
  EXPECT_EQ(capture.clip({0, 50}), (model::Window{10, 40}));
  EXPECT_EQ(capture.clip({30, 70}), (model::Window{30, 70}));
}

TEST(Capture, CountsTheDurationFromWhenItFirstComesOn) {
  Capture capture({.profile_from_start = false, .delay_seconds = 2, .duration_seconds = 3});
  capture.turn(Switch::profiler, true, 0);
  capture.turn(Switch::profiler, false, second);
  capture.turn(Switch::profiler, true, 4 * second);
  capture.turn(Switch::profiler, false, 5 * second);
  capture.turn(Switch::profiler, true, 6 * second);
  EXPECT_EQ(capture.windows_until(9 * second),
            (Windows{{4 * second, 5 * second}, {6 * second, 7 * second}}));
}

TEST(Ledger, PairsInAnyOrder) {
  // Of ids 1 to 3,000: every third lacks its record, and every fifth its call. 200 lack both.
  std::vector<std::pair<int, bool>> arrivals;
  for (int id = 1; id <= 3000; ++id) {
    if (id % 5 != 0) arrivals.emplace_back(id, true);
    if (id % 3 != 0) arrivals.insert(arrivals.end(), 2, {id, false});
  }
  std::shuffle(arrivals.begin(), arrivals.end(), std::mt19937(1));
  Ledger ledger;
  for (const auto& [id, is_call] : arrivals) {
    is_call ? ledger.add_call(id, false, Expect::surely, true) : ledger.add_gpu_record(id, true);
  }
  EXPECT_EQ(ledger.counts().launches, 2400);
  EXPECT_EQ(ledger.counts().launches_waiting, 1000 - 200);
  EXPECT_EQ(ledger.counts().orphans, 600 - 200);
}

TEST(Ledger, RemembersAWaitingLaunchThroughMillionsOfPolls) {
  Ledger ledger;
  ledger.add_call(1, false, Expect::surely, true);
  for (std::int64_t id = 2; id < 50'000'000; id += 1000) {
    ledger.add_call(id, false, Expect::nothing, true);
  }
  EXPECT_TRUE(ledger.add_gpu_record(1, false));
  EXPECT_EQ(ledger.counts().launches_waiting, 0);
}

TEST(Ledger, WidensIdsAcrossTheWrapInBothDirections) {
  Ledger ledger;
  EXPECT_EQ(ledger.widen(0xfffffffe), 0xfffffffe);
  EXPECT_EQ(ledger.widen(3), 0x100000003);
  EXPECT_EQ(ledger.widen(0xffffffff), 0xffffffff);
  EXPECT_EQ(ledger.widen(0), 0);
}

TEST(DeviceMap, ADescriptionMayComeAfterTheWork) {
  const model::Recording recording = model::scratch_recording([](model::Builder& builder) {
    DeviceMap devices(builder, builder.add_process({}));
    EXPECT_EQ(devices.id_of(2), 0);
    devices.add({.ordinal = 2, .multiprocessors = 132}, "H100");
  });
  EXPECT_EQ(recording.catalog().devices, (std::vector<model::Device>{{2, "H100", "", 132}}));
}

TEST(CommandLine, MasksSecretsAndNothingElse) {
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"app", "--hf-token", "abc", "--password=x y"}, "app --hf-token '***' '--password=***'"},
      {{"app", "--tokenizer", "bert", "--max-tokens=5"}, "app --tokenizer bert --max-tokens=5"},
      {{"app", "--auth", "--fast", "it's"}, "app --auth --fast 'it'\\''s'"},
      {{"env", "WANDB_API_KEY=abc", "app"}, "env 'WANDB_API_KEY=***' app"},
      {{"sh", "-c", "app --secret abc; ls"}, "sh -c 'app --secret ***; ls'"},
      {{"app", "postgres://me:abc@db/x"}, "app 'postgres://***@db/x'"},
      {{"app", "hf_" + std::string(30, 'A'), "hf_model"}, "app '***' hf_model"},
      {{"app", R"({"api_key": "abc", "n": 1})"}, R"(app '{"api_key": "***", "n": 1}')"},
      {{"app", "Authorization: Bearer abc"}, "app 'Authorization: Bearer ***'"},
  };
  for (const auto& [command, shown] : cases) EXPECT_EQ(shareable_command_line(command), shown);
}

TEST(CommandLine, NamesTheRecordingAfterWhatRuns) {
  EXPECT_EQ(short_name_of({"./bin/bfs", "helper.py"}), "bfs");
  EXPECT_EQ(short_name_of({"python3.11", "-u", "src/train.py", "x.py"}), "train");
  EXPECT_EQ(short_name_of({"python", "-m", "gnn.fit"}), "gnn.fit");
  EXPECT_EQ(short_name_of({"java", "-jar", "Sim.jar"}), "Sim");
  EXPECT_EQ(short_name_of({"./-a b"}), "_a_b");
}

TEST(CallClass, GoesByTheNameWhateverItsVersion) {
  using spool::CallClass;
  using spool::classify_call;
  EXPECT_EQ(spool::plain_call_name("cuMemcpyHtoDAsync_v2_ptsz"), "cuMemcpyHtoDAsync");
  EXPECT_EQ(spool::plain_call_name("cuMemsetD32_v2"), "cuMemsetD32");
  EXPECT_EQ(classify_call("__cudaLaunchKernel_ptsz_v13000"), CallClass::launch);
  EXPECT_EQ(classify_call("cuCtxSynchronize_v2"), CallClass::wait_device);
  EXPECT_EQ(classify_call("cudaGetDevice_v3020"), CallClass::other);
  EXPECT_NE(classify_call("cudaLaunchHostFunc_v10000"), CallClass::launch);
}

TEST(TextHash, DependsOnEveryByteAndOnTheLength) {
  std::set<std::uint64_t> hashes;
  std::size_t texts = 0;
  for (std::size_t length = 0; length < 80; ++length) {
    for (std::size_t changed = 0; changed <= length; ++changed, ++texts) {
      std::string text(length, '\0');
      if (changed < length) text[changed] = 1;
      hashes.insert(spool::text_hash(text));
    }
  }
  EXPECT_EQ(hashes.size(), texts);
}

}  // namespace
}  // namespace kernscope::record
