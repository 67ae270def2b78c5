#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "import/kineto/numbers.hpp"
#include "import/kineto/splitter.hpp"
#include "imported.hpp"
#include "support/error.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using model::Kind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// An interval in the layout of Kineto's own writer, which escapes nothing.
std::string interval(std::string_view category, std::string_view name, std::string_view start = "1",
                     std::string_view duration = "2", std::string_view arguments = "") {
  return fmt::format(
      "{{\n \"ph\": \"X\", \"cat\": \"{}\", \"name\": \"{}\", \"pid\": 9, \"tid\": 8,\n"
      " \"ts\": {}, \"dur\": {},\n \"args\": {{\n{}\n }}\n}}",
      category, name, start, duration, arguments);
}

std::string trace_of(const std::vector<std::string>& events, const std::string& members = "") {
  std::string text = R"({"schemaVersion": 1, "traceEvents": [)";
  for (const std::string& event : events) text += (&event == events.data() ? "" : ",\n") + event;
  return text + "]" + members + "}";
}

class Kineto : public ::testing::Test {
 protected:
  Imported read(const std::string& text) const { return Imported(folder_.write("t", text)); }
  std::string refuse(const std::string& text) const { return refusal(folder_.write("t", text)); }

 private:
  TemporaryFolder folder_;
};

TEST(KinetoNumbers, AreExact) {
  using import::kineto::microseconds_as_ns;
  const std::pair<const char*, std::int64_t> cases[] = {
      {"1712195495519689.047", 1712195495519689047},
      {"7", 7000},
      {"0.5", 500},
      {"-1.25", -1250},
      {"1.0004", 1000},
      {"1.9999999", 2000},
      {"1.5e3", 1500000},
      {"2E-3", 2},
      {"1e-9", 0},
      {"1.7e+15", 1700000000000000000},
      {"0e999", 0},
      {"1e999", INT64_MAX}};
  for (const auto& [text, ns] : cases) EXPECT_EQ(microseconds_as_ns(text), ns) << text;
  for (const char* text : {"", "-", "nan", "inf", "1,5", "0x10", "1e", "1e5x"}) {
    EXPECT_EQ(microseconds_as_ns(text), std::nullopt) << text;
  }
}

TEST_F(Kineto, ReadsAKernelAndWhatFollowsTheEvents) {
  const Imported file = read(trace_of(
      {interval("cuda_runtime", "cudaLaunchKernel_ptsz", "5", "3", R"("correlation": 44)"),
       interval("kernel", "_Z4axpyPf", "10.001", "2.5",
                R"("device": 3, "context": 1, "stream": 7, "correlation": 44, "grid": [80, 2, 1],
                   "block": [256, 1, 1], "registers per thread": 32, "shared memory": 1024)"),
       interval("Trace", "PyTorch Profiler (0)", "2", "100"),
       R"({"ph": "M", "name": "thread_name", "pid": 9, "tid": 8, "args": {"name": "main"}})",
       R"({"ph": "M", "name": "process_name", "pid": 9, "tid": 0, "args": {"name": "python"}})"},
      R"(, "baseTimeNanoseconds": 1751410836000000001, "distributedInfo": {"rank": 5},
         "deviceProperties": [{"id": 0, "name": "idle"}, {"id": 3, "name": "H100", "numSms": 132}])"));
  const model::Event& kernel = file.named("axpy(float*)");
  EXPECT_THAT((std::array{kernel.start, kernel.end, kernel.correlation, kernel.value}),
              ElementsAre(10001, 12501, 44, 80));
  const model::Label& shape = file.catalog.label(kernel);
  EXPECT_THAT((std::array{shape.grid_y, shape.block_x, shape.registers, shape.static_shared}),
              ElementsAre(2, 256, 32, 1024));
  EXPECT_EQ(file.catalog.track(kernel), (model::Track{.device = 0, .context = 1, .stream = 7}));
  EXPECT_EQ(file.named("cudaLaunchKernel").correlation, 44);
  EXPECT_THAT(file.catalog.devices,
              ElementsAre(model::Device{.number = 3, .name = "H100", .multiprocessors = 132}));
  EXPECT_THAT(file.catalog.processes, ElementsAre(model::Process{9, "python", 5}));
  EXPECT_THAT(file.catalog.threads, ElementsAre(model::Thread{0, 8, "main"}));
  EXPECT_EQ(file.catalog.run, (model::Run{.source = "kineto",
                                          .origin_unix_ns = 1751410836000000001,
                                          .start = 2000,
                                          .end = 102000}));
}

TEST_F(Kineto, SortsCategoriesIntoKinds) {
  const Imported file = read(trace_of(
      {interval("user_annotation", "step#1"), interval("gpu_user_annotation", "step#1"),
       interval("Operator", "ProfilerStep#5"), interval("cpu_op", "aten::add", "2"),
       interval("python_function", "<built-in method item of Tensor object at 0x7f3a>"),
       interval("overhead", "Command Buffer Full"), interval("novelty", "x"),
       interval("cuda_sync", "Stream Wait Event", "1", "2",
                R"("stream": 20, "context": 1, "correlation": 6, "wait_on_cuda_event_id": 3,
                   "wait_on_cuda_event_record_corr_id": 5)"),
       interval("cuda_sync", "Context Sync", "4", "2", R"("stream": 4294967295)"),
       R"({"ph": "i", "cat": "mark", "name": "here", "pid": 9, "tid": 8, "ts": 4})",
       R"({"ph": "i", "name": "[memory]", "pid": 9, "tid": 8, "ts": 4})"}));
  EXPECT_THAT(file.names(Kind::range), ElementsAre("step#1"));
  EXPECT_THAT(file.names(Kind::framework_op), ElementsAre("ProfilerStep#5", "aten::add"));
  EXPECT_THAT(file.names(Kind::python_frame),
              ElementsAre("<built-in method item of Tensor object>"));
  EXPECT_THAT(file.names(Kind::overhead), ElementsAre("launch queue full"));
  EXPECT_THAT(file.names(Kind::mark), ElementsAre("here"));
  const model::Event& wait = file.named("Stream Wait Event");
  EXPECT_THAT((std::array{wait.correlation, wait.value, wait.extra}), ElementsAre(6, 3, 5));
  EXPECT_EQ(file.catalog.label(wait).stream, 20);
  EXPECT_EQ(file.label("Context Sync").stream, model::unknown);
  EXPECT_THAT(file.notice("unknown-events"),
              HasSubstr(": 1. The first has the category \"novelty\""));
}

TEST_F(Kineto, ReadsCopiesFromTheirNames) {
  const Imported file = read(trace_of(
      {interval("gpu_memcpy", "Memcpy HtoD (Pageable -> Device Static)", "1", "2",
                R"("bytes": 64)"),
       interval("gpu_memcpy", "Memcpy PtoP (Device -> Device)", "1", "2",
                R"("fromDevice": 1, "inDevice": 1, "toDevice": 2, "stream": 7)"),
       R"j({"ph": "X", "cat": "Memset", "name": "Memset (Pinned)", "pid": 4, "tid": "stream 13",
           "ts": 1, "dur": 0})j"}));
  const auto number = [&](model::DeviceId id) { return file.catalog.devices.at(id).number; };
  EXPECT_EQ(file.named("memcpy HtoD").value, 64);
  EXPECT_EQ(file.label("memcpy HtoD").source, model::Memory::pageable);
  EXPECT_EQ(file.label("memcpy HtoD").target, model::Memory::device);
  EXPECT_EQ(number(file.track("memcpy PtoP").device), 1);
  EXPECT_EQ(number(file.label("memcpy PtoP").target_device), 2);
  EXPECT_EQ(file.label("memset").target, model::Memory::pinned);
  EXPECT_EQ(number(file.track("memset").device), 4);
  EXPECT_EQ(file.track("memset").stream, 13);
}

TEST_F(Kineto, GivesOneResultHoweverTheFileIsLaidOut) {
  const std::string tight =
      R"({"ph":"X","cat":"kernel","name":"k","ts":1,"dur":2,"args":{"stream":7}})";
  const std::string whole = trace_of({tight});
  const std::string layouts[] = {
      "[" + tight + "]",
      "[" + tight + ",\n]",
      "\xef\xbb\xbf" + whole,
      "\r\n{\r\n\t\"traceEvents\" :\r\n[ " + tight + "\r\n]\r\n}\r\n",
      R"({"a": {"traceEvents": [{}]}, "b": "\"traceEvents\": [", "traceEvents": [)" + tight + "]}",
      R"([{"args": {"stream": 7}, "dur": "2", "ts" : 1.0e0 , "name": "\u006b", "cat": "kernel", "ph": "X"}])",
      gzipped(whole),
      gzipped(whole.substr(0, 50)) + gzipped(whole.substr(50))};
  for (const std::string& layout : layouts) {
    const Imported file = read(layout);
    EXPECT_THAT(file.events, ElementsAre(model::Event{.start = 1000, .end = 3000})) << layout;
    EXPECT_EQ(file.track("k").stream, 7) << layout;
  }
}

TEST_F(Kineto, ReadsTheBrokenJsonThatKinetoWrites) {
  const std::pair<std::string, std::string> names[] = {
      {R"(lib = Library("_test", "IMPL")(1): f)", R"(lib = Library("_test", "IMPL")(1): f)"},
      {R"({"device": "cpu", "n": [1}(12): run)", R"({"device": "cpu", "n": [1}(12): run)"},
      {R"(one " quote)", R"(one " quote)"},
      {R"(torch\cuda\__init__.py(219): f)", R"(torch\cuda\__init__.py(219): f)"},
      {R"(C:\)", R"(C:\)"},
      {"two\nlines\x01", "two lines "},
      {"config.py(0): \xff", "config.py(0): \xef\xbf\xbd"}};
  for (const auto& [written, meant] : names) {
    const Imported file =
        read(trace_of({interval("python_function", written), interval("kernel", "k")}));
    EXPECT_THAT(file.names(Kind::python_frame), ElementsAre(meant));
    EXPECT_THAT(file.names(Kind::kernel), ElementsAre("k")) << written;
  }
  for (const std::string odd :
       {R"j("memory bandwidth (GB/s)": inf)j", R"("a": -nan)", R"("a": N/A)",
        R"("Process Group Description": )", R"("Concrete Inputs": ["", ""x""])"}) {
    const Imported file =
        read(trace_of({interval("gpu_memset", "Memset", "1", "2", odd + R"(, "bytes": 5)")}));
    EXPECT_EQ(file.named("memset").value, 5) << odd;
  }
}

TEST_F(Kineto, CutsWindowsOnlyBetweenEvents) {
  const std::pair<std::string, std::string> pieces[] = {
      {"},{", "},{"}, {"]}", "]}"}, {"[", "["}, {R"(\")", "\""}, {R"(\\)", "\\"}, {": ", ": "}};
  std::mt19937 random(1);
  std::vector<std::string> events, names;
  for (int index = 0; index < 12000; ++index) {
    std::string written = "k", meant = "k";
    for (int count = 0; count < 6; ++count) {
      const auto& piece = pieces[random() % std::size(pieces)];
      written += piece.first;
      meant += piece.second;
    }
    const std::size_t padding = index == 7000 ? 3 * import::kineto::window_bytes : random() % 200;
    events.push_back(interval("kernel", written, std::to_string(index), "1",
                              R"("x": [{"y": 1}, {"z": ")" + std::string(padding, '}') + "\"}]"));
    names.push_back(meant);
  }
  EXPECT_EQ(read(trace_of(events)).names(Kind::kernel), names);
}

TEST_F(Kineto, RefusesAFileCutAnywhere) {
  const std::string whole =
      trace_of({interval("kernel", "a"), interval("kernel", "b")}, R"(, "n": 1)");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(refuse(whole.substr(0, size)), HasSubstr("cut short")) << size;
  }
  const std::string packed = gzipped(whole);
  for (std::size_t size = 2; size < packed.size(); ++size) {
    EXPECT_THAT(refuse(packed.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST_F(Kineto, DamageToOneEventNeverHidesAnother) {
  const std::string sound =
      interval("kernel", "b", "1", "2", R"("grid": [1, 2, 3], "x": [{}, []])");
  const std::string_view letters = "{}[]\",:\\ x";
  std::mt19937 random(2);
  int survived = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string damaged = sound;
    for (int count = round % 3; count >= 0; --count) {
      damaged[random() % damaged.size()] = letters[random() % letters.size()];
    }
    try {
      const Imported file =
          read(trace_of({interval("kernel", "a", "0"), damaged, interval("kernel", "z", "9")}));
      const std::vector<std::string> names = file.names(Kind::kernel);
      EXPECT_THAT(names, ::testing::IsSupersetOf({"a", "z"})) << damaged;
      EXPECT_TRUE(names.size() == 3 || !file.catalog.notices.empty()) << damaged;
      ++survived;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("JSON")) << damaged;
    }
  }
  EXPECT_GT(survived, 0);
}

TEST_F(Kineto, CountsRecordsWithoutTimes) {
  const Imported file = read(trace_of(
      {interval("kernel", "sound", "1700000000000000"), interval("kernel", "reversed", "5", "-1"),
       interval("kernel", "unset", "0", "0"),
       interval("kernel", "no start", "0", "1700000000000000"),
       interval("kernel", "not a number", "nan"), R"({"ph": "X", "cat": "kernel", "ts": 4})"}));
  EXPECT_THAT(file.names(Kind::kernel), ElementsAre("sound"));
  EXPECT_THAT(file.notice("untimed-records"), HasSubstr(": 5."));
  EXPECT_FALSE(file.catalog.complete());
}

TEST_F(Kineto, CarriesTheFlagsOfAnExport) {
  const Imported plain = read(trace_of({}, R"(, "simulated": false, "complete": true)"));
  EXPECT_FALSE(plain.catalog.run.simulated);
  EXPECT_TRUE(plain.catalog.complete());
  const Imported flagged = read(trace_of({}, R"(, "simulated": true, "complete": false)"));
  EXPECT_TRUE(flagged.catalog.run.simulated);
  EXPECT_FALSE(flagged.catalog.complete());
}

TEST_F(Kineto, ReadsWhatOnlyAnExportHolds) {
  const Imported file =
      read(trace_of({interval("user_annotation", "open", "1", "2",
                              R"("unfinished": true, "payload": -3, "domain": "io")"),
                     interval("user_annotation", "real", "1", "2", R"("payload": 0.5)"),
                     interval("cuda_runtime", "cudaMalloc", "1", "2", R"("result": 2)"),
                     interval("kernel", "own", "1", "2", R"("pid": 9)"),
                     interval("kernel", "other", "1", "2", R"("pid": 10)"),
                     interval("paging", "CPU page fault", "1", "0", R"("pid": 9, "faults": 1)")},
                    R"(, "captureWindows": [{"start_ns": 5, "end_ns": 3000}])"));
  EXPECT_EQ(file.label("open").flags, model::flag::unfinished | model::flag::integer_payload);
  EXPECT_EQ(file.named("open").value, -3);
  EXPECT_EQ(file.catalog.strings[file.label("open").domain], "io");
  EXPECT_EQ(std::bit_cast<double>(file.named("real").value), 0.5);
  EXPECT_EQ(file.label("cudaMalloc").result, 2);
  EXPECT_EQ(file.track("own").process, file.track("cudaMalloc").process);
  EXPECT_EQ(file.catalog.processes.at(file.track("other").process).pid, 10);
  EXPECT_EQ(file.named("CPU page fault").value, 1);
  EXPECT_EQ(file.track("CPU page fault").device, model::unknown);
  EXPECT_THAT(file.catalog.windows, ElementsAre(model::Window{5, 3000}));
  EXPECT_THAT(file.catalog.notices, ElementsAre());
}

TEST_F(Kineto, NamesTheCauseOfARefusal) {
  const std::string kernel = interval("kernel", "k");
  const std::string ages = interval("kernel", "k", "1", "2000000000000000");
  const std::string huge = interval("gpu_memcpy", "m", "1", "1", R"("bytes": 4000000000000000000)");
  std::vector<std::string> crowd(4097);
  for (std::size_t id = 0; id < crowd.size(); ++id) {
    crowd[id] = interval("kernel", "k", "1", "2", fmt::format("\"device\": {}", id));
  }
  const std::pair<std::string, std::string> cases[] = {
      {trace_of(crowd), "more than 4096 devices"},
      {R"([{"a": [\", \", "x]}])", "backslash"},
      {R"({"name": "a package"})", "no \"traceEvents\""},
      {R"({"traceEvents": 5})", "not an array"},
      {"[1, 2]", "not a JSON object"},
      {R"([{"id": 1}])", "no events of the PyTorch profiler"},
      {trace_of({interval("v8", "compile")}), "no events of the PyTorch profiler"},
      {trace_of({kernel}) + trace_of({kernel}), "more follows"},
      {trace_of({kernel}, R"(, "traceEvents": [])"), "second"},
      {trace_of({kernel + kernel}), "',' is missing"},
      {trace_of({kernel, R"({"ph": "X", "ts": 1 "dur": 2})"}), "damaged in event 2"},
      {trace_of({interval("kernel", std::string(9, '\0'))}), "zero bytes"},
      {trace_of({R"({"ph": "X", "cat": "kernel", "name": "lost )", kernel}), "does not end"},
      {trace_of({"{\"a\":" + std::string(300, '[')}), "nested more than 256"},
      {trace_of({interval("kernel", std::string(import::kineto::max_value_bytes, 'x'))}), "32 MiB"},
      {trace_of({interval("kernel", "k", "1e30")}), "out of range"},
      {trace_of({kernel}, R"(, "baseTimeNanoseconds": 9000000000000000000)"), "out of range"},
      {trace_of({ages, ages, ages}), "durations are too large"},
      {trace_of({huge, huge}), "sizes are too large"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(refuse(text), HasSubstr(cause));
}

}  // namespace
}  // namespace kernscope::testing
