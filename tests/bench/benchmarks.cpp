// Times recording, with its peak memory. Nsight Systems runs beside it if `nsys` is in PATH.

#include <fmt/core.h>

#include "inputs.hpp"
#include "scripts.hpp"

namespace kernscope::testing {
namespace {

using benchmark::State;

std::string record_launches(long count) {
  return fmt::format("$SIM kernscope -qf -o {0}.kscope workload flood {0}", count);
}

void add_by_launches(const std::string& name, const std::function<std::string(long)>& script) {
  add(name,
      [=](State& state) {
        measure(state, script(state.range()));
        state.SetItemsProcessed(state.range());
      })
      ->Arg(million)
      ->Arg(10 * million)
      ->Iterations(1);
}

void add_launch_benchmarks() {
  add_by_launches("launches/unrecorded",
                  [](long n) { return fmt::format("$SIM workload flood {}", n); });
  add_by_launches("launches/record", record_launches);
  // Memory stays flat as long as the collector keeps up. The script fails if a record is lost.
  add_by_launches("launches/record_paced", [](long n) {
    return fmt::format(
        "$SIM kernscope -qf -o paced.kscope workload paced-flood {} && "
        "[ $(sqlite3 paced.kscope \"SELECT value FROM meta WHERE key = 'complete'\") = 1 ]",
        n);
  });
  add_by_launches("launches/export_then_import_kineto", [](long n) {
    return fmt::format("kernscope export {} -o - | kernscope import /dev/stdin -f -o in.kscope",
                       recording_of_launches(n));
  });
  add_by_launches("launches/import_nsys", [](long n) {
    return "kernscope import -f -o in.kscope " + database_of({"plain"}, n);
  });
}

[[maybe_unused]] const bool registered = [] {
  const std::string ours = "kernscope -f -o run.kscope";
  const std::string nsys = "nsys profile -t nvtx,cuda -s none --cpuctxsw none -f true -o run";
  add_script("start_and_exit/shell_alone", "exec true");
  add_script("start_and_exit/kernscope", ours + " true");
  add_script("start_and_exit/nsys", nsys + " true");
  add_race(
      "million_ranges", [=] { return ours + " nvtx many 1000000"; },
      [=] {
        return nsys +
               " nvtx many 1000000 && nsys stats --force-export true -r nvtx_sum run.nsys-rep";
      });
  add_script("million_names/kernscope", ours + " nvtx distinct 1000000");
  add_launch_benchmarks();
  add_by_launches("allocations/report", [](long n) {
    shell(fmt::format("$SIM kernscope -qf -o churn.kscope allocations churn {}", n));
    return "kernscope report --print-memory churn.kscope";
  });
  return true;
}();

}  // namespace
}  // namespace kernscope::testing
