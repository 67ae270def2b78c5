// Databases, what the files come wrapped in, and merging.
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <filesystem>
#include <optional>

#include "import/import.hpp"
#include "imported.hpp"
#include "model/scratch.hpp"
#include "store/sqlite.hpp"
#include "store/store.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {
namespace {

using model::Kind;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// Process 5 is 83886080 as a global id, and its thread 6 is 83886086. `@` is CUPTI's prefix.
const std::string nsys_sql = R"(
  CREATE TABLE StringIds (id, value);
  INSERT INTO StringIds VALUES (9, 'TOKEN=secret'), (1, 'k(int)'), (2, 'cudaLaunchKernel_v7000'),
    (3, 'registered'), (4, 'worker'), (5, 'cudaEventRecord_v3020'), (6, 'Lazy Function Loading'),
    (7, 'dlopen');
  CREATE TABLE @RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, returnValue);
  INSERT INTO @RUNTIME VALUES (10, 20, 0, 83886086, 1, 2, 0), (9, 21, 67, 83886086, 1, 2, 0),
    (22, 24, 0, 83886086, 2, 5, 400);
  CREATE TABLE @KERNEL (demangledName, end, start, deviceId, contextId, streamId, correlationId,
                        globalPid, gridX, graphNodeId);
  INSERT INTO @KERNEL VALUES (1, 40, 30, 0, 1, 7, 1, 83886080, 12, 77);
)";

const std::string nvprof_sql = R"(
  CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value);
  INSERT INTO StringTable VALUES (0, '-- null --'), (1, '_Z1ki'), (2, 'closed'), (3, 'open'),
    (4, 'mark'), (5, 'io');
  CREATE TABLE @RUNTIME (cbid, start, end, processId, threadId, correlationId);
  INSERT INTO @RUNTIME VALUES (20, 10, 20, 5, -2, 1), (9999, 21, 22, 5, -2, 2);
  CREATE TABLE @DRIVER AS SELECT 1 AS cbid, 5 AS start, 6 AS end;
  CREATE TABLE @KERNEL AS SELECT 1 AS name, 30 AS start, 90 AS end, 2 AS deviceId;
)";

// Sets an environment variable until the end of the test.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~Setting() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

class Files : public ::testing::Test {
 protected:
  std::string database(std::string sql) const {
    for (std::size_t at = 0; (at = sql.find('@', at)) != std::string::npos;) {
      sql.replace(at, 1, "CUPTI_ACTIVITY_KIND_");
    }
    std::string path = folder_.write("database", "");
    store::Database(path, store::Database::Access::write).execute("BEGIN;" + sql + ";COMMIT");
    return path;
  }

  void install_nsys(const std::string& script) const {
    chmod(folder_.write("nsys", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script).c_str(), 0700);
  }

  std::string nsys_report() const {
    return folder_.write("it's $(a) report", "NVIDIA Tegra Profiler Report 2025");
  }

  bool left_nothing() const { return std::filesystem::is_empty(scratch_.path()); }

  TemporaryFolder folder_, scratch_;
  Setting temporary_{"TMPDIR", scratch_.path()}, path_{"PATH", folder_.path()};
};

TEST_F(Files, NsysCountsACallOnceAndKeepsOnlyWhatRecordsUse) {
  const Imported file(database(nsys_sql + R"(
    CREATE TABLE PROCESSES (globalPid, name);
    INSERT INTO PROCESSES VALUES (83886080, 'app'), (16777216, 'init');
    CREATE TABLE ThreadNames (nameId, globalTid);
    INSERT INTO ThreadNames VALUES (4, 83886086), (9, 16777217);
    CREATE TABLE ANALYSIS_DETAILS AS SELECT 500 AS duration;
    CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000001 AS utcEpochNs)"));
  EXPECT_THAT(file.names(Kind::call), ElementsAre("cudaLaunchKernel", "cudaEventRecord"));
  EXPECT_EQ(file.label("cudaEventRecord").result, 400);
  const model::Event& kernel = file.named("k(int)");
  EXPECT_THAT(
      (std::array{kernel.start, kernel.end, kernel.correlation, kernel.value, kernel.extra}),
      ElementsAre(30, 40, 1, 12, 77));
  EXPECT_THAT(file.catalog.strings, Not(Contains("TOKEN=secret")));
  EXPECT_THAT(file.catalog.processes, ElementsAre(model::Process{5, "app"}));
  EXPECT_THAT(file.catalog.threads, ElementsAre(model::Thread{0, 6, "worker"}));
  EXPECT_THAT(file.catalog.devices, ElementsAre(model::Device{}));
  EXPECT_EQ(file.catalog.run,
            (model::Run{.source = "nsys", .origin_unix_ns = 1700000000000000001, .end = 500}));
}

TEST_F(Files, NsysTellsDevicesApartThatShareAnOrdinal) {
  const Imported file(database(nsys_sql + R"(
    CREATE TABLE TARGET_INFO_GPU (id, name, uuid, smCount);
    INSERT INTO TARGET_INFO_GPU VALUES (0, 'first', 'a', 10), (1, 'second', 'b', 20);
    CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 5), (0, 0, 1), (1, 1, 1);
    CREATE TABLE @MEMCPY (start, end, deviceId, globalPid, bytes, copyKind, srcKind, dstKind,
                          srcDeviceId, dstDeviceId);
    INSERT INTO @MEMCPY VALUES (1, 2, 0, 16777216, 8, 10, 2, 2, 0, 1),
      (3, 4, 0, 16777216, 8, 1, 0, 2, NULL, NULL);
    CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO AS
      SELECT 5 AS processId, 1 AS contextId, 0 AS deviceId, 7 AS nullStreamId;
    CREATE TABLE TARGET_INFO_CUDA_STREAM AS
      SELECT 5 AS processId, 1 AS contextId, 9 AS streamId, 2 AS flag, 4294967291 AS priority)"));
  const auto name = [&](model::DeviceId id) { return file.catalog.devices.at(id).name; };
  EXPECT_EQ(name(file.track("k(int)").device), "second");
  EXPECT_EQ(name(file.track("memcpy PtoP").device), "first");
  EXPECT_EQ(name(file.label("memcpy PtoP").target_device), "second");
  EXPECT_EQ(file.label("memcpy HtoD").source, model::Memory::pageable);
  EXPECT_THAT(file.catalog.contexts, ElementsAre(model::Context{0, 1, 0, 7}));
  EXPECT_THAT(file.catalog.streams,
              ElementsAre(model::Stream{0, 1, 7, model::StreamKind::legacy},
                          model::Stream{0, 1, 9, model::StreamKind::non_blocking, -5}));
}

TEST_F(Files, NsysReadsNvtx) {
  const Imported file(database(nsys_sql + R"(
    CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid, domainId, int64Value,
                              doubleValue);
    INSERT INTO NVTX_EVENTS VALUES (2, 9, 59, NULL, 3, 83886086, 1, -4, NULL),
      (1, NULL, 75, 'library', NULL, 83886087, 1, NULL, NULL),
      (3, 12, 60, 'step 7', NULL, 83886086, 0, NULL, 2.5),
      (4, NULL, 34, 'mark', NULL, 83886086, 0, NULL, NULL),
      (5, NULL, 59, 'open', NULL, 83886086, 0, NULL, NULL),
      (6, NULL, 39, 'boss', NULL, 83886086, 0, NULL, NULL))"));
  using namespace model::flag;
  EXPECT_EQ(file.catalog.strings[file.label("registered").domain], "library");
  EXPECT_EQ(file.label("registered").flags, integer_payload);
  EXPECT_EQ(file.named("registered").value, -4);
  EXPECT_EQ(file.label("step 7").flags, real_payload | start_end | numbered);
  EXPECT_EQ(std::bit_cast<double>(file.named("step 7").value), 2.5);
  EXPECT_THAT(file.names(Kind::mark), ElementsAre("mark"));
  EXPECT_EQ(file.label("open").flags, unfinished);
  EXPECT_EQ(file.named("open").end, 40);
  EXPECT_THAT(file.catalog.threads, ElementsAre(model::Thread{0, 6, "boss"}));
}

TEST_F(Files, NsysReadsWaitsGraphsFaultsAndOverhead) {
  const Imported file(database(nsys_sql + R"(
    CREATE TABLE @CUDA_EVENT (correlationId, globalPid, contextId, streamId, eventId);
    INSERT INTO @CUDA_EVENT VALUES (2, 83886080, 1, 7, 3), (2, 16777216, 1, 8, 4);
    CREATE TABLE @SYNCHRONIZATION AS SELECT 25 AS start, 26 AS end, 83886080 AS globalPid,
      4294967295 AS streamId, 1 AS syncType, 3 AS eventId;
    CREATE TABLE @GRAPH_TRACE AS SELECT 50 AS start, 90 AS end, 83886080 AS globalPid, 2 AS graphId;
    CREATE TABLE CUDA_UM_GPU_PAGE_FAULT_EVENTS AS
      SELECT 31 AS start, 33 AS end, 83886080 AS globalPid, 0 AS deviceId, 6 AS numberOfPageFaults;
    CREATE TABLE @OVERHEAD AS SELECT 11 AS start, 15 AS end, 83886086 AS globalTid, 6 AS nameId;
    CREATE TABLE PROFILER_OVERHEAD AS SELECT 1 AS start, 2 AS end, 83886086 AS globalTid, 7 AS nameId;
    INSERT INTO @KERNEL (demangledName, start, end) VALUES (1, 0, 0), (1, 9, 8), (1, NULL, 8))"));
  const model::Event& record = file.named("Event Record");
  EXPECT_THAT((std::array{record.start, record.correlation, record.value}), ElementsAre(22, 2, 3));
  EXPECT_EQ(file.label("Event Record").stream, 7);
  EXPECT_EQ(file.named("Event Sync").value, 3);
  EXPECT_EQ(file.label("Event Sync").stream, model::unknown);
  EXPECT_THAT(file.names(Kind::kernel), ElementsAre("k(int)", "CUDA graph 2"));
  EXPECT_THAT(file.notice("whole-graphs"), HasSubstr("--cuda-graph-trace=node"));
  EXPECT_EQ(file.named("GPU page faults").value, 6);
  EXPECT_THAT(file.names(Kind::overhead), ElementsAre("profiler: dlopen", "lazy function loading"));
  EXPECT_THAT(file.notice("untimed-records"), HasSubstr(": 3."));
}

TEST_F(Files, NvprofNamesCallsAndPairsMarkers) {
  const Imported file(database(nvprof_sql + R"(
    CREATE TABLE @MARKER (flags, timestamp, id, objectId, name, domain);
    INSERT INTO @MARKER VALUES (4, 25, 1, x'05000000feffffff', 0, 0),
      (2, 12, 2, x'05000000feffffff', 3, 5), (1, 13, 3, x'05000000feffffff', 4, 0),
      (2, 8, 1, x'05000000feffffff', 2, 0), (4, 14, 9, x'05', 0, 0);
    CREATE TABLE @MEMCPY2 AS SELECT 1 AS start, 2 AS end, 2 AS deviceId, 10 AS copyKind,
      3 AS srcKind, 2 AS srcDeviceId, 4 AS dstDeviceId)"));
  EXPECT_THAT(file.names(Kind::call), ElementsAre("cuInit", "cudaMalloc", "runtime call 9999"));
  EXPECT_THAT(file.names(Kind::kernel), ElementsAre("k(int)"));
  EXPECT_THAT(file.names(Kind::range), ElementsAre("closed", "open"));
  EXPECT_EQ(file.named("closed").duration(), 17);
  EXPECT_EQ(file.label("closed").domain, 0U);
  EXPECT_EQ(file.track("closed").thread, file.track("cudaMalloc").thread);
  EXPECT_EQ(file.label("open").flags, model::flag::unfinished);
  EXPECT_EQ(file.catalog.strings[file.label("open").domain], "io");
  EXPECT_EQ(file.named("open").end, 90);
  EXPECT_THAT(file.names(Kind::mark), ElementsAre("mark"));
  EXPECT_EQ(file.catalog.devices.at(file.label("memcpy PtoP").target_device).number, 4);
  EXPECT_EQ(file.label("memcpy PtoP").source, model::Memory::device);
}

TEST_F(Files, ARecordingOpensPlainGzippedAndThroughAPipe) {
  const std::string plain = folder_.write("recording.json", "");
  const model::Recording source[] = {import::open_any(database(nsys_sql))};
  store::Writer writer(plain);
  model::Builder builder(writer);
  import::merge(source, builder);
  builder.flush();
  writer.commit(builder.catalog());

  const std::string packed = gzipped(read_small_file(plain));
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const Descriptor reading(ends[0]);
  ASSERT_EQ(write(Descriptor(ends[1]).get(), packed.data(), packed.size()), std::ssize(packed));
  for (const auto& path :
       {plain, folder_.write("packed", packed), fmt::format("/dev/fd/{}", ends[0])}) {
    EXPECT_EQ(Imported(path).named("k(int)").duration(), 10) << path;
  }
  EXPECT_TRUE(left_nothing());
}

TEST_F(Files, ARefusalNamesTheFileAndTheCause) {
  EXPECT_EQ(refusal(folder_.file("absent")), "No such file or directory");
  EXPECT_THAT(refusal(folder_.path()), HasSubstr("folder"));
  EXPECT_THAT(refusal(database("CREATE TABLE t (x)")), HasSubstr("not from"));
  EXPECT_THAT(refusal(database(nsys_sql + "CREATE TABLE @MEMSET AS SELECT 1 AS start")),
              HasSubstr("MEMSET has no column end"));
  const std::string sound = read_small_file(database(nsys_sql));
  std::string flipped = gzipped(sound);
  flipped[flipped.size() - 6] ^= 1;
  const std::pair<std::string, std::string> cases[] = {
      {"", "empty"},
      {gzipped(""), "empty"},
      {"a,b\n1,2\n", "not a kernscope"},
      {"PK\3\4", "zip"},
      {"\xff\xfe{", "UTF-16"},
      {gzipped(gzipped(sound)), "twice"},
      {flipped, "gzip data is damaged"},
      {sound.substr(0, 20), "cut short"},
      {sound.substr(0, 8192), "cut short"},
      {sound.substr(0, sound.size() - 1), "cut short"},
      {gzipped(sound.substr(0, 8192)), "cut short"}};
  for (const auto& [bytes, cause] : cases) {
    EXPECT_THAT(refusal(folder_.write("bad", bytes)), HasSubstr(cause));
  }
  folder_.write("database-wal", "pages");
  EXPECT_THAT(refusal(folder_.file("database")), HasSubstr("-wal"));
  EXPECT_TRUE(left_nothing());
}

TEST_F(Files, GzipThatGrowsWithoutReasonIsRefused) {
  const std::string spaces = gzipped(std::string(1 << 20, ' '));
  std::string packed = gzipped("[");
  for (int count = 0; count < 300; ++count) packed += spaces;
  EXPECT_THAT(refusal(folder_.write("bomb", packed)), HasSubstr("500-fold"));
}

TEST_F(Files, AReportIsConvertedByNsysOrTheCommandIsGiven) {
  EXPECT_THAT(refusal(nsys_report()), HasSubstr("nsys export --type sqlite '" + folder_.path() +
                                                R"(/it'\''s $(a) report')"));
  install_nsys("echo progress; echo 'Version too new' >&2; exit 1");
  EXPECT_EQ(refusal(nsys_report()), "nsys could not convert it: Version too new");
  install_nsys(
      R"(test "$1 $2 $3 $4" = "export --type sqlite --output" && grep -q Tegra "$6" && cp )" +
      database(nsys_sql) + " \"$5\"");
  EXPECT_THAT(Imported(nsys_report()).names(Kind::kernel), ElementsAre("k(int)"));
  EXPECT_TRUE(left_nothing());
}

TEST_F(Files, AKillLeavesNoTemporaryFile) {
  install_nsys("touch \"$5\"; kill -KILL $PPID; exec sleep 600");
  EXPECT_EXIT(import::open_any(nsys_report()), ::testing::KilledBySignal(SIGKILL), "");
  for (int attempt = 0; attempt < 3000 && !left_nothing(); ++attempt) usleep(10'000);
  EXPECT_TRUE(left_nothing());
}

constexpr model::Ns noon = 1'700'000'000'000'000'000;

// One process, with one kernel of 10 ns on its device 0.
model::Recording part(
    const std::string& name, model::Ns origin, model::Ns start, const std::string& uuid = "",
    const std::function<void(model::Catalog&)>& adjust = [](auto&) {}) {
  return model::scratch_recording([&](model::Builder& builder) {
    builder.catalog().run = {.source = "test", .origin_unix_ns = origin};
    builder.add_process({.pid = 1, .name = name});
    builder.name_thread(0, 1, name);
    builder.context(0, 1).device = builder.add_device({.uuid = uuid});
    builder.add({.start = start,
                 .end = start + 10,
                 .label = builder.label({.name = builder.string(name)}),
                 .track = builder.track({.device = 0, .context = 1, .stream = 7})});
    adjust(builder.catalog());
  });
}

Imported merged(std::span<const model::Recording> parts) {
  return Imported(
      model::scratch_recording([&](model::Builder& all) { import::merge(parts, all); }));
}

TEST(Merge, PutsFilesOnOneAxis) {
  const model::Recording parts[] = {part("relative", noon, 100), part("absolute", 0, noon + 40),
                                    part("undated", 0, 5000)};
  const Imported file = merged(parts);
  EXPECT_EQ(file.catalog.run,
            (model::Run{.source = "test", .origin_unix_ns = noon + 40, .end = 70}));
  EXPECT_EQ(file.named("relative").start, 60);
  EXPECT_EQ(file.named("absolute").start, 0);
  EXPECT_EQ(file.named("undated").start, 0);
  EXPECT_NE(file.notice("clocks-not-aligned"), "");
}

TEST(Merge, KeepsProcessesApartAndJoinsDevicesByUuid) {
  const model::Recording parts[] = {part("a", 0, 0), part("b", 0, 0, "same"), part("c", 0, 0),
                                    part("d", 0, 0, "same")};
  const Imported file = merged(parts);
  std::vector<int> devices;
  for (const std::string name : {"a", "b", "c", "d"}) {
    const model::Track& track = file.track(name);
    EXPECT_EQ(file.catalog.processes.at(track.process).name, name);
    EXPECT_THAT(file.catalog.threads, Contains(model::Thread{track.process, 1, name}));
    EXPECT_THAT(file.catalog.contexts, Contains(model::Context{track.process, 1, track.device}));
    devices.push_back(file.catalog.devices.at(track.device).number);
  }
  EXPECT_THAT(devices, ElementsAre(0, 1, 2, 1));
}

TEST(Merge, CarriesOverWhatTheReaderMustKnow) {
  const auto first = [](model::Catalog& catalog) {
    catalog.run.dropped = 2;
    catalog.run.simulated = true;
    catalog.windows = {{100, 103}, {108, 110}};
    catalog.set_notice({"lost", "One."});
  };
  const auto second = [](model::Catalog& catalog) {
    catalog.run.dropped = 3;
    catalog.processes[0].rank = 0;
    catalog.set_notice({"lost", "Two.", true});
  };
  const model::Recording parts[] = {part("a", noon, 100, "", first),
                                    part("b", noon, 105, "", second)};
  const model::Catalog catalog = merged(parts).catalog;
  EXPECT_EQ(catalog.run.dropped, 5);
  EXPECT_TRUE(catalog.run.simulated);
  EXPECT_EQ(catalog.processes.at(1).rank, 0);
  EXPECT_THAT(catalog.windows, ElementsAre(model::Window{0, 3}, model::Window{5, 15}));
  EXPECT_THAT(catalog.notices,
              ElementsAre(model::Notice{"lost", "File 1: One. Rank 0: Two.", true}));
}

}  // namespace
}  // namespace kernscope::testing
