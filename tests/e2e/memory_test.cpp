// Programs with known patterns of allocation are told their exact peaks.
#include <fstream>

#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

using ::testing::AllOf;

constexpr long mb = 1'000'000, page = 2 << 20;

std::string line_of(const std::string& name, const std::string& mark) {
  std::ifstream source(program("sources/" + name));
  int number = 1;
  for (std::string line; std::getline(source, line) && !line.ends_with(" @" + mark);) ++number;
  return name + ':' + std::to_string(number);
}

class Memory : public RecordingTest {
 protected:
  std::string json() const { return run(kernscope({"report", "--format", "json", file})).out; }
};

auto has_figure(const std::string& key, long bytes) {
  return HasSubstr('"' + key + "\": " + std::to_string(bytes) + ',');
}

auto has_phase(const std::string& name, long bytes) {
  return HasSubstr(R"({"path":")" + name + R"(","peak_bytes":)" + std::to_string(bytes) + ',');
}

auto has_holder(long bytes, int count, const std::string& call, const std::string& line) {
  return HasSubstr(R"("bytes":)" + std::to_string(bytes) + R"(,"allocations":)" +
                   std::to_string(count) + R"(,"call":")" + call + R"(","site":")" + line + '"');
}

TEST_F(Memory, CountsEachKindOnce) {
  for (const std::string mode : {"lean", "driver", "full"}) {
    const long pitch =
        std::stol(record({"--force", "--api-mode", mode, program("allocations"), "kinds"}).out);
    const long peak = 172 * mb + 1000 * pitch;
    const std::string call = mode == "driver" ? "cuMemAlloc" : "cudaMalloc";
    EXPECT_THAT(json(), AllOf(has_figure("peak_bytes", peak), HasSubstr("\"exact\": true"),
                              has_figure("pinned_peak_bytes", 3 * mb),
                              has_figure("managed_peak_bytes", 30 * mb),
                              has_phase("load", 100 * mb), has_phase("step", peak),
                              has_phase("save", 100 * mb), has_phase("again", 150 * mb),
                              has_holder(100 * mb, 1, call, line_of("allocations.cu", "graph")),
                              has_holder(60 * mb, 3, call, line_of("allocations.cu", "layer"))))
        << mode;
    EXPECT_EQ(sql("SELECT pool, device, count(*), count(end_ns) FROM allocations GROUP BY 1, 2"),
              "device|0|17|15; managed||1|0; pinned||2|2")
        << mode;
  }
}

TEST_F(Memory, FollowsVirtualMemory) {
  record({program("allocations"), "virtual"});
  EXPECT_THAT(json(),
              AllOf(has_phase("released-early", 3 * page), has_phase("mapped-twice", 4 * page),
                    has_phase("unmapped", page),
                    has_holder(3 * page, 3, "virtual memory", line_of("allocations.cu", "page"))));
}

TEST_F(Memory, SeesWhatWasAllocatedBeforeCapture) {
  record({"--profile-from-start", "off", program("allocations"), "window"});
  EXPECT_THAT(json(), AllOf(has_figure("peak_bytes", 60 * mb), HasSubstr("\"exact\": true")));
}

TEST_F(Memory, IsGivenBackWhenAProcessEnds) {
  record({"sh", "-c", "\"$0\" too-much; sleep 1; \"$0\" too-much", program("allocations")});
  EXPECT_THAT(json(), has_figure("peak_bytes", 40 * mb));
}

TEST_F(Memory, ReportsAFailure) {
  const Outcome outcome =
      run(recording({"--fail-on", "out-of-memory", program("allocations"), "too-much"}));
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("GPU memory ran out at " + line_of("allocations.cu", "refused")),
                    HasSubstr(line_of("allocations.cu", "held"))));
}

TEST_F(Memory, ThePointerToAKernelIsNoFault) {
  const Words work{program("allocations"), "busy"};
  EXPECT_EQ(run(recording(Words{"--fail-on", "dominant-kernel"} + work)).exit_code, 3);
  EXPECT_EQ(run(kernscope({"report", "--fail-on", "any", file})).exit_code, 0);
  EXPECT_THAT(json(), HasSubstr("--kernel-name spin --launch-skip 0 --launch-count 1 "));
}

TEST_F(Memory, SeesTensorsAndPassesThemOn) {
  const Words script{"python3", program("sources/tensors.py"), program("libc10_cuda.so")};
  const std::string told_alone = run(plain(script)).out;
  EXPECT_THAT(told_alone, HasSubstr("\nno 9000000000000 3000000 40000000 1:0\n"));
  EXPECT_EQ(record(script).out, told_alone);
  EXPECT_THAT(json(),
              AllOf(has_figure("peak_bytes", 40 * mb), has_figure("reserved_peak_bytes", 40 * mb),
                    has_figure("tensors_peak_bytes", 14 * mb), has_figure("failed_allocations", 1),
                    has_holder(11 * mb, 1, "tensor", line_of("tensors.py", "messages")),
                    has_holder(3 * mb, 1, "tensor", line_of("tensors.py", "weights")),
                    HasSubstr(R"("where":")" + line_of("tensors.py", "refused"))));
}

}  // namespace
}  // namespace kernscope::testing
