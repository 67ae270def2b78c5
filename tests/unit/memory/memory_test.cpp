// Peaks, holders and failures, from hand-built events and from imports.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "analysis/memory/memory_use.hpp"
#include "contrast/contrast.hpp"
#include "explain/machine.hpp"
#include "reports.hpp"

namespace kernscope::testing {
namespace {

using analysis::MemoryUse;
using analysis::Pool;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Program = std::function<void(Machine&)>;

void call(Machine& gpu, std::string_view name, std::int64_t bytes, std::int64_t address,
          int line = 0, int result = 0) {
  if (line != 0) gpu.next_site = gpu.site(line);
  gpu.call(name, gpu.now + us, false, bytes, address, result);
  gpu.host(us);
}

model::Recording recorded(const Program& program) {
  return model::scratch_recording([&](model::Builder& builder) {
    Machine machine(builder);
    program(machine);
  });
}

MemoryUse memory_of(const model::Recording& recording) {
  const auto memory = analysis::summarize(recording).memory;
  return memory ? *memory : MemoryUse{};
}

MemoryUse memory_of(const Program& program) {
  return memory_of(recorded(program));
}

std::vector<std::string> described(const std::vector<analysis::Holder>& holders) {
  std::vector<std::string> texts;
  texts.reserve(holders.size());
  for (const analysis::Holder& holder : holders) {
    texts.push_back(
        fmt::format("{} in {}: {}", holder.bytes, holder.allocations, origin_text(holder.origin)));
  }
  return texts;
}

TEST(Memory, MatchesABruteForceCountOfRandomPrograms) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::map<std::int64_t, std::pair<std::int64_t, int>> alive;  // Bytes and line, by address.
    std::int64_t peak = 0;
    std::map<std::string, std::int64_t> at_peak, phase_peaks;
    const auto level = [&] {
      std::int64_t sum = 0;
      for (const auto& [address, block] : alive) sum += block.first;
      return sum;
    };
    const auto step = [&](Machine& gpu) {
      const auto address = static_cast<std::int64_t>(1 + random() % 12) * 4096;
      if (alive.erase(address) > 0) return call(gpu, "cudaFree", 0, address);
      const auto [bytes, line] = alive[address] = {1 + random() % 999, 1 + random() % 4};
      call(gpu, "cudaMalloc", bytes, address, line);
      if (level() <= peak) return;
      peak = level();
      at_peak.clear();
      for (const auto& [place, block] : alive) {
        at_peak["app.cu:" + std::to_string(block.second)] += block.first;
      }
    };
    const analysis::Summary summary = summary_of([&](Machine& gpu) {
      repeat(30, [&] {
        const std::string name(1, static_cast<char>('a' + random() % 10));
        std::int64_t& most = phase_peaks[name];
        gpu.range(name, [&] {
          gpu.host(us);
          most = std::max(most, level());
          repeat(3, [&] { step(gpu), most = std::max(most, level()); });
        });
      });
    });
    const analysis::PoolUse& use = summary.memory->pools.at(0);
    EXPECT_EQ(use.peak, peak);
    EXPECT_EQ(std::ranges::max(use.slices), peak);
    EXPECT_GE(use.slices.back(), level());
    std::map<std::string, std::int64_t> holders, phases;
    for (const analysis::Holder& holder : use.holders) holders[holder.origin.site] = holder.bytes;
    for (std::size_t index = 0; index < summary.phases.size(); ++index) {
      phases[summary.phases[index].name] = summary.memory->phases[index].on_gpu().value_or(-1);
    }
    EXPECT_EQ(holders, at_peak) << seed;
    EXPECT_EQ(phases, phase_peaks) << seed;
  }
}

TEST(Memory, KeepsDevicesAndKindsApart) {
  const MemoryUse memory = memory_of([](Machine& gpu) {
    call(gpu, "cudaMalloc", 100, 1);
    call(gpu, "cuMemHostAlloc", 7, 2);
    call(gpu, "cuMemAllocManaged", 9000, 3);
    gpu.device = 1;
    call(gpu, "cuMemAllocFromPoolAsync", 150, 4);
    call(gpu, "cudaFree", 0, 1);  // From another device.
    call(gpu, "cudaFree", 0, 0);
    gpu.device = 0;
    call(gpu, "cudaMalloc", 60, 5);
  });
  std::vector<std::string> peaks;
  for (const analysis::PoolUse& use : memory.pools) {
    peaks.push_back(fmt::format("{} {}", pool_text(use.pool, use.device), use.peak));
    EXPECT_TRUE(use.is_exact);
  }
  EXPECT_THAT(peaks, ElementsAre("GPU 0 100", "GPU 3 150", "managed 9000", "pinned 7"));
  EXPECT_EQ(memory.peaks().on_gpu(), 150);
}

TEST(Memory, GivesAnAddressOutOnceThoughCallsOverlap) {
  const MemoryUse memory = memory_of([](Machine& gpu) {
    call(gpu, "cudaMalloc", 100, 1);
    const Ns start = gpu.now;
    gpu.call("cudaMalloc", start + 9 * us, false, 80, 1);
    gpu.thread = 102;
    gpu.now = start + us;
    gpu.call("cudaFree", start + 20 * us, false, 0, 1);
    call(gpu, "cudaMalloc", 30, 2);
  });
  EXPECT_EQ(memory.peaks().on_gpu(), 110);
}

TEST(Memory, SaysWhenAllocationsAreMissing) {
  for (const auto& [name, address] : {std::pair("cudaFree", 2), std::pair("cudaMallocArray", 0)}) {
    const model::Recording recording = recorded([name = name, address = address](Machine& gpu) {
      call(gpu, "cudaMalloc", 100, 1);
      call(gpu, name, 0, address);
    });
    EXPECT_THAT(report_of(recording), HasSubstr("Peak memory: at least 100 B")) << name;
  }
}

// Format 1 has neither the ends of contexts and processes nor the handles of virtual memory.
TEST(Memory, DoesWithCallsAlone) {
  const MemoryUse memory = memory_of([](Machine& gpu) {
    call(gpu, "cudaMalloc", 100, 1);
    call(gpu, "cudaMallocAsync", 10, 2);
    call(gpu, "cudaDeviceReset", 0, 0);
    for (const std::int64_t address : {1000, 1040}) {
      call(gpu, "cuMemCreate", 40, 0);
      call(gpu, "cuMemMap", 40, address);
      call(gpu, "cuMemSetAccess", 40, address);
    }
    call(gpu, "cuMemUnmap", 80, 1000);
    call(gpu, "cuMemRelease", 0, 0);
    call(gpu, "cudaMalloc", 101, 3);
  });
  EXPECT_THAT(described(memory.pools.at(0).holders),
              ElementsAre("101 in 1: cudaMalloc", "10 in 1: cudaMallocAsync"));
}

TEST(Memory, AddsUpProcessesWhileTheyLive) {
  const MemoryUse memory = memory_of(recording_of([](Scene& scene) {
    for (const auto& [start, end, bytes] : {std::array{10, 50, 100}, {30, 90, 20}, {70, 99, 90}}) {
      scene.builder.context(scene.process, 1).device = 0;
      scene.add("cudaMalloc", {start, start + 1, 1, bytes, 4096},
                {.kind = model::Kind::call, .context = 1});
      scene.call("cudaDeviceSynchronize", end - 1, end);
      scene.process = scene.builder.add_process({});
    }
  }));
  EXPECT_EQ(memory.peaks().on_gpu(), 120);
}

void run_out(Machine& gpu, bool retries) {
  call(gpu, "cudaMalloc", 3000, 1, 10);
  call(gpu, "cudaMalloc", 1000, 2, 11);
  gpu.launch(ms);
  call(gpu, "cudaMalloc", 9000, 0, 12, 2);
  call(gpu, "cudaFree", 0, 1);
  if (retries) call(gpu, "cudaMalloc", 9000, 3, 12);
}

TEST(Memory, AFailureHeadsTheReportUnlessARetrySucceeds) {
  const model::Recording failed = recorded([](Machine& gpu) { run_out(gpu, false); });
  EXPECT_THAT(report_of(failed), AllOf(HasSubstr("\n\nGPU memory ran out at app.cu:12.\n"),
                                       HasSubstr("1. Use less memory [out-of-memory]")));
  EXPECT_EQ(analysis::summarize(failed).findings.at(0).evidence,
            "cudaMalloc could not get 9.00 kB on GPU 0, where the program held 4.00 kB. That "
            "includes 3.00 kB from app.cu:10 and 1.00 kB from app.cu:11.");
  EXPECT_THAT(report_of(failed, {.format = report::Format::csv, .memory = true}),
              HasSubstr("\n\"device\",0,0,3000,1,\"cudaMalloc\",\"app.cu:10\",,,\n"));
  EXPECT_THAT(report_of(recorded([](Machine& gpu) { run_out(gpu, true); })),
              AllOf(::testing::Not(HasSubstr("ran out")), HasSubstr("A second try succeeded.")));
}

TEST(Memory, KeepsAFewOfManyFailures) {
  const MemoryUse memory = memory_of([](Machine& gpu) {
    for (int bytes = 1; bytes <= 100; ++bytes) call(gpu, "cudaMalloc", bytes, 0, 0, 2);
  });
  EXPECT_EQ(memory.failure_count, 100);
  EXPECT_EQ(memory.failures.size(), 16U);
  EXPECT_EQ(memory.main_failure()->bytes, 100);
}

TEST(Memory, IsComparedAndExported) {
  const auto holding = [](std::int64_t bytes) {
    return recorded([&](Machine& gpu) { call(gpu, "cudaMalloc", bytes, 1), gpu.launch(ms); });
  };
  const compare::Run before = compare::run_of("a", holding(8000)),
                     after = compare::run_of("b", holding(5000));
  const compare::Comparison comparison = compare::compare_runs({&before, 1}, {&after, 1}, {});
  EXPECT_THAT(output_of([&](report::Output& out) {
                contrast::write_comparison(comparison, contrast::Format::text, {}, out);
              }),
              ::testing::ContainsRegex("\ndevice +8.00 kB +5.00 kB +-3.00 kB +less"));
  EXPECT_THAT(
      output_of([&](report::Output& out) { report::write_chrome_trace(holding(8000), out); }),
      HasSubstr(R"({"ph":"C","name":"GPU 0 memory","pid":100,"tid":0,"ts":1.000,)"
                R"("args":{"bytes":8000}})"));
}

std::string tensor(int time, int bytes, int address, int allocated, int reserved,
                   std::string_view name = "[memory]") {
  return fmt::format(
      R"({{"ph":"i","name":"{}","pid":9,"tid":8,"ts":{},"args":{{"Bytes":{},"Addr":{},)"
      R"("Total Allocated":{},"Total Reserved":{},"Device Id":0,"Device Type":1}}}},)",
      name, time, bytes, address, allocated, reserved);
}

TEST(Memory, FollowsPyTorchsTotals) {
  const TemporaryFolder folder;
  const analysis::Summary summary = analysis::summarize(import::open_any(folder.write(
      "trace.json",
      R"({"traceEvents":[)" + tensor(10, 30, 1, 530, 600) + tensor(11, -200, 2, 330, 600) +
          tensor(21, 400, 3, 730, 1000) + tensor(21, -400, 3, 330, 1000) +
          tensor(40, 500, 0, 330, 1000, "[OutOfMemory]") +
          R"({"ph":"X","cat":"cpu_op","name":"aten::cat","pid":9,"tid":8,"ts":20,"dur":5},)"
          R"({"ph":"X","cat":"cpu_op","name":"aten::empty","pid":9,"tid":8,"ts":21,"dur":1}]})")));
  EXPECT_EQ(summary.memory->peaks()[Pool::reserved], 1000);
  EXPECT_THAT(
      described(summary.memory->find(Pool::tensors, 0)->holders),
      ElementsAre("400 in 1: tensor in aten::cat", "300 in 0: not recorded", "30 in 1: tensor"));
  EXPECT_THAT(summary.findings.at(0).evidence,
              HasSubstr("PyTorch could not get 500 B on GPU 0, where the program held 1.00 kB, "
                        "with 330 B in tensors."));
  EXPECT_THAT(summary.findings.at(0).advice, HasSubstr("expandable_segments"));
}

// The figures are the maximum of a running sum, taken in SQL over the trace's own table.
TEST(RealMemory, FromNsightSystems) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, peak] : {std::pair("bfs-livejournal", 629'656'815L),
                                   std::pair("bfs-optix-livejournal", 5'308'872'972L),
                                   std::pair("triangles-youtube", 5'942'704'004L)}) {
    const MemoryUse memory = memory_of(real_trace(fmt::format("nsys/{}-rtx4090.sqlite", name)));
    ASSERT_EQ(memory.pools.size(), 1U) << name;
    EXPECT_EQ(memory.pools[0].peak, peak) << name;
    EXPECT_TRUE(memory.pools[0].is_exact) << name;
  }
  EXPECT_THAT(
      report_of(real_trace("nsys/matching-rtx3090.sqlite"), {.format = report::Format::json}),
      HasSubstr("\"peak_bytes\": null"));
}

// These are from Python: the greatest totals or, in old traces, a running sum that stops at 0.
TEST(RealMemory, FromPyTorch) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, tensors, reserved] :
       {std::tuple("bert-h100", 101'305'344L, 121'634'816L),
        std::tuple("qwen-h100", 2'088'508'416L, 2'629'828'608L),
        std::tuple("pyg-gnn-infer-a100", 3'189'579'264L, 0L),
        std::tuple("resnet50-2021-v100", 2'791'636'480L, 0L)}) {
    const MemoryUse memory = memory_of(real_trace(fmt::format("kineto/{}.json.gz", name)));
    EXPECT_EQ(memory.peaks()[Pool::tensors], tensors) << name;
    EXPECT_EQ(memory.peaks()[Pool::reserved].value_or(0), reserved) << name;
    EXPECT_EQ(memory.fullest()->is_exact, reserved > 0) << name;
  }
}

}  // namespace
}  // namespace kernscope::testing
