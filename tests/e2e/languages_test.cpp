// Clock reads and source lines in Python, Java and Julia. KERNSCOPE_TEST_PYTHON names another
// interpreter than python3.
#include "recording_test.hpp"

namespace kernscope::testing {
namespace {

class LanguagesTest : public RecordingTest {
 protected:
  /// For each read in turn, how many launches and waits had returned.
  std::string calls_before_reads() const {
    return sql(R"(SELECT clock, (SELECT count(*) FROM calls WHERE end_ns <= time_ns)
                  FROM clock_reads ORDER BY time_ns)");
  }
};

class PythonTest : public LanguagesTest {
 protected:
  void SetUp() override {
    if (!has(python_)) GTEST_SKIP() << "no " << python_;
  }

  // ctypes gives up the GIL round each call, as PyTorch does round its operators.
  void record_script(const std::string& script) {
    run(plain({"mkdir", "site-packages"}));
    folder.write("site-packages/framework.py", R"(import ctypes, sys, time
plugin = ctypes.CDLL(sys.argv[1])
def launch():
    time.time()
    plugin.launch_kernel()
def wait():
    plugin.wait_for_device()
)");
    environment.push_back("PYTHONPATH=" + folder.file("site-packages"));
    record({python_, folder.write("caf\u00e9.py", script), program("plugin.so")});
  }

 private:
  const char* chosen_ = std::getenv("KERNSCOPE_TEST_PYTHON");
  std::string python_ = chosen_ != nullptr ? chosen_ : "python3";
};

TEST_F(PythonTest, EachClockIsReadAtItsLineFromTheVeryFirst) {
  record_script(R"(import time; time.time()
from time import perf_counter
import datetime, framework
framework.launch()
perf_counter()
time.monotonic()
time.time_ns()
time.perf_counter_ns()
time.monotonic_ns()
datetime.datetime.now()
framework.wait()
)");
  EXPECT_EQ(sql("SELECT line, clock FROM clock_reads ORDER BY time_ns"),
            "1|realtime; 5|monotonic; 6|monotonic; 7|realtime; 8|monotonic; 9|monotonic; "
            "10|realtime");
  EXPECT_EQ(sql("SELECT DISTINCT file, function FROM clock_reads"),
            folder.file("caf\u00e9.py") + "|<module>");
}

TEST_F(PythonTest, TimeitIsPlacedAtTheUsersLineAndAWrapperKnowsItsCaller) {
  record_script(R"(import time, timeit, framework
def now():
    return time.time()
timeit.timeit(framework.launch, number=3)
now()
framework.wait()
now()
)");
  EXPECT_EQ(sql("SELECT function, line, caller_line FROM clock_reads ORDER BY time_ns"),
            "timeit|4|; timeit|4|; now|3|5; now|3|7");
  EXPECT_EQ(number("SELECT count(DISTINCT site) FROM clock_reads"), 4);
  EXPECT_EQ(calls_before_reads(), "monotonic|0; monotonic|3; realtime|3; realtime|4");
}

TEST_F(PythonTest, LibrariesLoggersAndTheInterpreterGiveNoRead) {
  record_script(R"(import logging, queue, random, threading, time, framework
def log(text):
    print(time.time(), text)
framework.launch()
logging.warning("launched")
log("launched")
time.sleep(0.001)
threading.Event().wait(0.001)
random.seed()
thread = threading.Thread(target=lambda: [time.time() for _ in range(100000)])
thread.start()
thread.join(60)
framework.wait()
)");
  EXPECT_EQ(sql("SELECT file, line, function FROM clock_reads"), "");
}

TEST_F(PythonTest, CallsHaveTheUsersLineWhileOtherThreadsRunPython) {
  record_script(R"(import threading, framework
def work():
    for _ in range(300):
        framework.launch()
        framework.wait()
threads = [threading.Thread(target=work) for _ in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
)");
  EXPECT_EQ(sql("SELECT name, function, line, count(*) FROM calls GROUP BY 1, 2, 3"),
            "cudaDeviceSynchronize|work|5|900; cudaLaunchKernel|work|4|900");
}

TEST_F(PythonTest, CodeAtAReusedAddressGetsItsOwnSite) {
  record_script(R"(import framework
for cell in range(200):
    exec(compile('framework.wait()', "cell%03d.py" % cell, "exec"))
)");
  EXPECT_EQ(sql(R"(SELECT count(*), sum(file = printf('cell%03d.py', cell)) FROM (
                     SELECT file, row_number() OVER (ORDER BY start_ns) - 1 AS cell FROM calls))"),
            "200|200");
}

TEST_F(LanguagesTest, JavaReadsAreSeenAndThoseOfItsRuntimeAreNot) {
  if (!has("javac")) GTEST_SKIP() << "no javac";
  const std::string source = folder.write("Timed.java", R"(
public class Timed {
  static native void launch();
  static native void await();
  static class LoadedLate {}
  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    System.nanoTime();
    launch();
    new LoadedLate();
    System.gc();
    Thread.sleep(1);
    java.time.Instant.now();
    await();
    System.nanoTime();
    System.currentTimeMillis();
  }
})");
  ASSERT_EQ(run(plain({"javac", source})).exit_code, 0);
  record({"java", "-cp", ".", "Timed", program("plugin.so")});
  EXPECT_EQ(calls_before_reads(), "monotonic|0; monotonic|2; realtime|2");
  EXPECT_EQ(sql("SELECT function, count(DISTINCT site), count(line) FROM clock_reads"), "Java|3|0");
}

TEST_F(LanguagesTest, JuliaReadsAreSeenAndThoseOfItsRuntimeAreNot) {
  if (!has("julia")) GTEST_SKIP() << "no julia";
  const std::string script = folder.write("timed.jl", R"(
const plugin = ARGS[1]
launch() = ccall((:launch_kernel, plugin), Cvoid, ())
await() = ccall((:wait_for_device, plugin), Cvoid, ())
function main()
    first = @elapsed launch()
    GC.gc()
    sleep(0.001)
    start = time()
    await()
    println(first, time() - start)
end
main()
start = time_ns()
launch()
@elapsed await()
)");
  record({"julia", "--startup-file=no", script, program("plugin.so")});
  EXPECT_EQ(calls_before_reads(),
            "monotonic|0; monotonic|1; realtime|1; realtime|2; monotonic|2; monotonic|3; "
            "monotonic|4");
  EXPECT_EQ(sql("SELECT DISTINCT function, line FROM clock_reads"), "Julia|");
}

}  // namespace
}  // namespace kernscope::testing
