// Other versions of CUPTI, its bad habits, and machines that lack a part.

#include <dlfcn.h>
#include <fmt/core.h>

#include <csignal>

#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

class CuptiFaults : public RecordingTest {
 protected:
  void SetUp() override { SKIP_ON_REAL_GPU(); }

  void expect_doctor_to_fail_with(const std::string& cause, const std::string& cure,
                                  const Words& options = {}) const {
    const Outcome outcome = run(kernscope(Words{"doctor"} + options));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.out, HasSubstr(cause));
    EXPECT_THAT(outcome.out, HasSubstr(cure));
  }
};

TEST_F(CuptiFaults, EveryVersionGivesTheSameRecording) {
  for (const std::string version : {"12.1", "12.8", "13.0", "future"}) {
    for (const std::string mode : {"lean", "records"}) {
      SCOPED_TRACE(fmt::format("{} {}", version, mode));
      simulate("nested-records,cupti=" + version);
      record_workload({"basic"}, {"--force", "--api-mode", mode});
      EXPECT_EQ(sql("SELECT count(*), sum(grid_x), (SELECT sum(bytes) FROM copies) FROM kernels"),
                "5|15|1052672");
      EXPECT_EQ(sql("SELECT name, count(*) FROM calls WHERE name GLOB '*Launch*'"),
                "cudaLaunchKernel|5");
      expect_sound();
    }
  }
}

TEST_F(CuptiFaults, CorrelationIdsGoOnPast32Bits) {
  simulate("first-correlation=4294967200");
  record_workload({"few", "200"});
  // One launch gets the id 0, which means none.
  EXPECT_EQ(sql("SELECT count(*), max(correlation) > 4294967296 FROM kernels "
                "JOIN calls USING (correlation) WHERE calls.name = 'cudaLaunchKernel'"),
            "199|1");
  EXPECT_EQ(sql("SELECT count(*) FROM kernels"), "200");
}

TEST_F(CuptiFaults, CuptiMayKeepAnotherClock) {
  simulate("clock-offset=-900000000000000");
  record_workload({"few", "3"});
  EXPECT_EQ(sql("SELECT count(*) FROM kernels k, calls c WHERE c.name = 'cudaDeviceSynchronize' "
                "AND k.end_ns < c.end_ns + 20000"),
            "3");
  expect_sound();
}

TEST_F(CuptiFaults, TimesOutsideTheRunAreLeftOutAndCounted) {
  simulate("gpu-clock-skew=100000000000000");
  EXPECT_THAT(record_workload({"few", "3"}).err, HasSubstr("3 GPU operations"));
  EXPECT_EQ(notices(), "misplaced");
  EXPECT_EQ(kernel_counts(), "");
}

TEST_F(CuptiFaults, UntimedRecordsAreLeftOutAndCounted) {
  simulate("untimed=10");
  EXPECT_THAT(record_workload({"few", "100"}).err, HasSubstr("10 GPU operations"));
  EXPECT_EQ(sql("SELECT count(*), max(duration_ns) < 25000 FROM kernels"), "90|1");
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(CuptiFaults, DroppedRecordsAreCounted) {
  simulate("drop-records=7");
  record_workload({"few", "100"});
  EXPECT_EQ(meta("dropped"), "7");
  EXPECT_EQ(kernel_counts(), "0|93");
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(CuptiFaults, CudaMayShutDownBeforeOurExitHandler) {
  simulate("early-teardown");
  record_workload({"few", "5"});
  EXPECT_TRUE(kernel_counts() == "0|5" || meta("complete") == "0") << kernel_counts();
}

TEST_F(CuptiFaults, OddNamesLoseNoKernel) {
  simulate("odd-names");
  record_workload({"few", "100"});
  EXPECT_EQ(sql("SELECT count(*), min(length(name)) > 0 FROM kernels"), "100|1");
}

TEST_F(CuptiFaults, NoRecordsIsNeverATotalOfZero) {
  simulate("no-kernel-records");
  EXPECT_THAT(record_workload({"few", "5"}).err, HasSubstr("5 launches, 0 GPU records"));
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(CuptiFaults, FallsBackAtOnceWhenCallsHaveNoIds) {
  simulate("ids-need-api-records");
  record_workload({"basic"});
  EXPECT_EQ(sql("SELECT api_mode FROM processes"), "full");
  EXPECT_EQ(notices(), "full-mode");
  EXPECT_EQ(sql("SELECT count(*) FROM calls WHERE name = 'cudaMalloc'"), "1");
  expect_sound();
}

TEST_F(CuptiFaults, FallsBackWhenKernelsComeWithoutLaunches) {
  simulate("internal-launches");
  Running running(recording({program("workload"), "steady", "60000"}));
  EXPECT_TRUE(
      eventually("SELECT count(*) > 0 FROM kernels JOIN calls c USING (correlation) "
                 "WHERE c.name GLOB '*Launch*'"));
  kill(running.pid(), SIGTERM);
  running.wait();
  EXPECT_THAT(notices(), HasSubstr("full-mode"));
}

TEST_F(CuptiFaults, AFatalErrorIsReported) {
  simulate("fatal-after=10");
  record_workload({"few", "100"});
  EXPECT_THAT(notices(), HasSubstr("cupti-stopped"));
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(CuptiFaults, ATakeoverOfTheBuffersIsReported) {
  simulate("takeover-after=10");
  EXPECT_THAT(record_workload({"few", "100"}).err, HasSubstr("torch.profiler"));
  EXPECT_EQ(meta("complete"), "0");
}

TEST_F(CuptiFaults, AnotherProfilerLeavesTheRanges) {
  simulate("subscribe-error=39");
  record_workload({"basic"});
  EXPECT_EQ(notices(), "other-profiler");
  EXPECT_EQ(sql("SELECT name FROM ranges"), "compute");
  expect_doctor_to_fail_with("Another profiler", "outside");
}

TEST_F(CuptiFaults, AnUnusableCuptiLeavesTheRanges) {
  const Words option = {"--cupti", folder.write("libcupti.so.13", "not a library")};
  record_workload({"basic"}, option);
  EXPECT_EQ(notices(), "no-cupti");
  EXPECT_EQ(meta("complete"), "0");
  EXPECT_EQ(sql("SELECT name FROM ranges"), "compute");
  expect_doctor_to_fail_with("cannot be loaded", "nvidia-cuda-cupti", option);
}

TEST_F(CuptiFaults, ADriverWithoutAGpuIsNamed) {
  simulate("devices=0");
  EXPECT_EQ(run(recording({program("workload"), "basic"})).exit_code, 2);
  EXPECT_THAT(sql("SELECT text FROM notices"), HasSubstr("No GPU data"));
  expect_doctor_to_fail_with("CUDA_ERROR_NO_DEVICE", "nvidia-smi");
}

TEST_F(CuptiFaults, WithoutADriverRangesAreStillRecorded) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) GTEST_SKIP() << "this machine has a driver";
  environment.emplace_back("LD_LIBRARY_PATH");
  EXPECT_THAT(record({program("nvtx"), "forks"}).err, HasSubstr("no NVIDIA driver"));
  EXPECT_EQ(sql("SELECT name FROM ranges ORDER BY start_ns"), "parent; child");
  expect_doctor_to_fail_with("libcuda.so.1", "Install the NVIDIA driver");
}

}  // namespace
}  // namespace kernscope::testing
