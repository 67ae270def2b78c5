// What a recording holds of a CUDA program. Expected values follow from tests/programs.

#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

class Gpu : public RecordingTest {
 protected:
  void expect_basic_workload() const {
    EXPECT_EQ(sql("SELECT DISTINCT name, grid_y, grid_z, block_x, block_y, block_z, dynamic_shared "
                  "FROM kernels"),
              "void spin<0>(unsigned long long)|2|1|32|4|1|256");
    EXPECT_EQ(sql("SELECT grid_x FROM kernels ORDER BY start_ns"), "1; 2; 3; 4; 5");
    EXPECT_EQ(sql("SELECT count(*) FROM kernels WHERE duration_ns BETWEEN 1990000 AND 2200000"),
              "5");
    EXPECT_EQ(sql("SELECT name, bytes, source, target FROM copies ORDER BY start_ns"),
              "memcpy HtoD|1048576|pageable|device; memcpy DtoH|4096|device|pinned");
    EXPECT_EQ(sql("SELECT bytes, target FROM memsets"), "8192|device");
    // The range encloses the launches and the wait, and so the kernels: three clocks agree.
    EXPECT_EQ(sql("SELECT count(*) FROM kernels k, ranges r WHERE r.name = 'compute' AND "
                  "k.start_ns > r.start_ns - 100000 AND k.end_ns < r.end_ns + 100000"),
              "5");
    expect_sound();
  }
};

TEST_F(Gpu, RecordsKernelsCopiesAndMemsets) {
  const Outcome outcome = record_workload({"basic"});
  expect_basic_workload();
  EXPECT_EQ(notices(), "");
  EXPECT_EQ(meta("simulated"), on_real_gpu() ? "0" : "1");
  EXPECT_EQ(outcome.err.find("simulated") == std::string::npos, on_real_gpu()) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("spin"));
  EXPECT_EQ(sql("SELECT length(name) > 0, multiprocessors > 0, length(uuid) FROM devices "
                "WHERE device = (SELECT device FROM kernels)"),
            "1|1|36");
}

TEST_F(Gpu, RecordsCallsWithTheirArguments) {
  const Outcome outcome = record_workload({"basic"});
  EXPECT_EQ(sql("SELECT name, bytes FROM calls WHERE name GLOB 'cuda*' ORDER BY start_ns"),
            "cudaMalloc|1048576; cudaHostAlloc|4096; cudaMemcpy|1048576; cudaMemset|8192; "
            "cudaLaunchKernel|; cudaLaunchKernel|; cudaLaunchKernel|; cudaLaunchKernel|; "
            "cudaLaunchKernel|; cudaDeviceSynchronize|; cudaMemcpy|4096; cudaFree|");
  EXPECT_EQ(sql("SELECT DISTINCT printf('0x%x', address) || char(10) FROM calls "
                "WHERE name IN ('cudaMalloc', 'cudaFree')"),
            outcome.out);
  EXPECT_EQ(sql("SELECT count(*) FROM calls JOIN kernels USING (correlation, device, stream)"),
            "5");
  EXPECT_EQ(sql("SELECT DISTINCT thread = pid FROM calls"), "1");
}

TEST_F(Gpu, PreloadAloneGivesTheSameRecording) {
  const Outcome outcome = run(preloaded({program("workload"), "basic"}));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  expect_basic_workload();
  EXPECT_EQ(meta("ending"), "exit code 0");
}

TEST_F(Gpu, EveryApiModeGivesTheSameGpuWork) {
  for (const std::string mode : {"driver", "records", "full"}) {
    SCOPED_TRACE(mode);
    record_workload({"basic"}, {"--force", "--api-mode", mode});
    expect_basic_workload();
    EXPECT_EQ(sql("SELECT api_mode FROM processes"), mode);
    EXPECT_EQ(sql("SELECT count(*), name GLOB 'cuda*' FROM calls WHERE name GLOB '*LaunchKernel*'"),
              mode == "driver" ? "5|0" : "5|1");
    EXPECT_EQ(sql("SELECT DISTINCT thread = pid FROM calls"), "1");
  }
}

TEST_F(Gpu, OnlyTheFullModeRecordsCallsThatAnalysisDoesNotNeed) {
  const std::string query = "SELECT count(*) FROM calls WHERE name = 'cudaGetLastError'";
  record_workload({"failed-launch"});
  EXPECT_EQ(sql(query), "0");
  record_workload({"failed-launch"}, {"--force", "--api-mode", "full"});
  EXPECT_EQ(sql(query), "1");
}

TEST_F(Gpu, AFailedLaunchIsNoMissingRecord) {
  record_workload({"failed-launch"});
  EXPECT_EQ(sql("SELECT result != 0 FROM calls WHERE name GLOB '*Launch*' ORDER BY start_ns"),
            "0; 1");
  expect_sound();
}

TEST_F(Gpu, KnowsTheStreamsAndEventsOfCalls) {
  const Outcome outcome = record_workload({"streams"});
  EXPECT_EQ(sql("SELECT s.name, s.kind FROM kernels k JOIN streams s USING (context, stream) "
                "ORDER BY k.start_ns"),
            "producer|blocking; consumer|non-blocking");
  EXPECT_EQ(sql("SELECT c.name, s.name FROM calls c JOIN streams s USING (context, stream) "
                "ORDER BY c.start_ns"),
            "cudaEventRecord|producer; cudaLaunchKernel|producer; cudaEventRecord|producer; "
            "cudaStreamWaitEvent|consumer; cudaLaunchKernel|consumer; "
            "cudaStreamSynchronize|consumer");
  EXPECT_EQ(sql("SELECT event, end_event FROM calls WHERE name = 'cudaEventElapsedTime'"),
            outcome.out);
  EXPECT_EQ(sql("SELECT name FROM calls WHERE event = (SELECT max(end_event) FROM calls) "
                "ORDER BY start_ns"),
            "cudaEventRecord; cudaStreamWaitEvent; cudaEventQuery");
}

TEST_F(Gpu, TellsApartStreamsThatShareAHandle) {
  record_workload({"short-lived-streams"});
  EXPECT_EQ(sql("SELECT count(*) FROM calls JOIN kernels USING (correlation, stream)"), "20");
}

TEST_F(Gpu, TellsApartPerThreadDefaultStreams) {
  record({program("per_thread_streams")});
  EXPECT_EQ(sql("SELECT count(*), count(DISTINCT stream), count(DISTINCT thread) "
                "FROM calls JOIN kernels USING (correlation, stream)"),
            "2|2|2");
}

TEST_F(Gpu, RecordsEachNodeOfAGraph) {
  for (const std::string mode : {"lean", "records"}) {
    SCOPED_TRACE(mode);
    record_workload({"graph"}, {"--force", "--api-mode", mode});
    EXPECT_EQ(kernel_counts(), "1|10; 2|10; 3|1");
    EXPECT_EQ(sql("SELECT count(*), count(DISTINCT graph_node) FROM kernels "
                  "JOIN calls c USING (correlation) WHERE c.name = 'cudaGraphLaunch'"),
              "20|2");
    EXPECT_EQ(sql("SELECT captured FROM calls WHERE name = 'cudaLaunchKernel' ORDER BY start_ns"),
              "1; 1; 0");
    expect_sound();
  }
}

TEST_F(Gpu, RecordsManyThreads) {
  record_workload({"threads", "64"});
  EXPECT_EQ(sql("SELECT count(*), count(DISTINCT stream) FROM kernels"), "3200|64");
  EXPECT_EQ(sql("SELECT count(DISTINCT thread) FROM calls WHERE name = 'cudaLaunchKernel'"), "64");
  expect_sound();
}

TEST_F(Gpu, RecordsTwoDevicesAndAPeerCopy) {
  const Outcome outcome = run(recording({program("workload"), "peers"}));
  if (outcome.exit_code == 77) GTEST_SKIP() << "needs two GPUs that are peers";
  EXPECT_EQ(sql("SELECT device, count(*) FROM kernels GROUP BY 1"), "0|1; 1|2");
  EXPECT_EQ(sql("SELECT direction, bytes, source_device, target_device FROM copies"),
            "PtoP|65536|1|0");
  expect_sound();
}

TEST_F(Gpu, RanksThatEachSeeOneGpuKeepTheirDevicesApart) {
  SKIP_ON_REAL_GPU();
  record({"sh", "-c", "for gpu in 0 1 1; do RANK=$gpu CUDA_VISIBLE_DEVICES=$gpu \"$0\" few 1; done",
          program("workload")});
  EXPECT_EQ(sql("SELECT rank, device FROM kernels JOIN processes USING (pid) ORDER BY start_ns"),
            "0|0; 1|1; 1|1");
}

TEST_F(Gpu, RecordsTheDriverApiInSeveralContexts) {
  record({program("driver_api")});
  EXPECT_EQ(sql("SELECT name, grid_x, count(*), count(DISTINCT context) FROM kernels"),
            "from_ptx|3|2|2");
  EXPECT_EQ(sql("SELECT DISTINCT name, bytes FROM calls WHERE bytes ORDER BY 1"),
            "cuMemAlloc|4000; cuMemcpyDtoH|4; cuMemsetD32Async|4000");
  expect_sound();
}

TEST_F(Gpu, LosesNothingAtADeviceReset) {
  record_workload({"reset"});
  EXPECT_EQ(kernel_counts(), "1|3; 2|4");
  expect_sound();
}

TEST_F(Gpu, ARunningKernelAtAResetCostsNoOtherItsRecord) {
  record_workload({"unawaited-reset"});
  EXPECT_THAT(kernel_counts(), ::testing::StartsWith("0|100"));
}

TEST_F(Gpu, ALongKernelCausesNoFallback) {
  record_workload({"long-after-warm-up"});
  EXPECT_EQ(sql("SELECT api_mode FROM processes"), "lean");
}

TEST_F(Gpu, RecordsChildrenHoweverTheyEnd) {
  record_workload({"children"});
  EXPECT_EQ(kernel_counts(), "0|4; 1|1; 2|2; 3|3; 5|5; 6|6");
  EXPECT_EQ(sql("SELECT name, pid IN (SELECT pid FROM kernels) FROM ranges"), "worker|0");
  EXPECT_EQ(meta("complete"), "1") << notices();
}

TEST_F(Gpu, RecordsMigrationsOnRequest) {
  const std::string migrated = "SELECT total(bytes) FROM copies WHERE direction = 'migration HtoD'";
  record_workload({"managed"});
  EXPECT_EQ(number(migrated), 0);
  record_workload({"managed"}, {"--force", "--managed-memory"});
  if (on_real_gpu() && notices() == "no-managed-memory") GTEST_SKIP() << "CUPTI cannot, here";
  EXPECT_EQ(number(migrated), 4 << 20);
  EXPECT_GT(number("SELECT count(*) FROM paging WHERE name = 'GPU page faults'"), 0);
}

TEST_F(Gpu, RecordsOverheads) {
  record_workload({"few", "1"});
  EXPECT_THAT(sql("SELECT name FROM overheads"),
              ::testing::AllOf(HasSubstr("profiler start-up"), HasSubstr(" loading")));
}

TEST_F(Gpu, KeepsUpWithAFlood) {
  environment.emplace_back("KERNSCOPE_SIM_LAUNCH_NS=0");
  record_workload({"flood", "300000"});
  // Grids run from 1 to 1,000 blocks, 300 times over.
  EXPECT_EQ(sql("SELECT count(*), sum(grid_x) FROM kernels"), "300000|150150000");
  EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name = 'cudaLaunchKernel'"), "300000");
  // Without an index these would take hours.
  for (const std::string join : {"kernels JOIN calls", "calls JOIN kernels"}) {
    EXPECT_EQ(number("SELECT count(*) FROM " + join + " USING (pid, correlation)"), 300000);
  }
  EXPECT_EQ(meta("complete"), "1");
  EXPECT_LT(number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
            64 * 300000);
}

TEST_F(Gpu, SaysSoWhenAKernelOutlastsTheProgram) {
  record_workload({"unawaited"});
  // A real driver may wait for it on the way out.
  if (kernel_counts() == "0|1; 1|1") return expect_sound();
  EXPECT_EQ(kernel_counts(), "0|1");
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(Gpu, DoctorFindsAllWell) {
  const Outcome outcome = run(kernscope({"doctor"}));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("a test kernel was launched"));
}

}  // namespace
}  // namespace kernscope::testing
