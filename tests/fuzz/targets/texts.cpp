#include <stdexcept>

#include "common/graph_file.hpp"
#include "report/report.hpp"
#include "support/file.hpp"
#include "targets/targets.hpp"
#include "testing/files.hpp"
#include "testing/scene.hpp"

namespace kernscope::fuzz {
namespace {

std::string exported_scene() {
  const model::Recording recording = testing::recording_of([](testing::Scene& scene) {
    scene.catalog.windows = {{0, 40}, {50, 90}};
    scene.range("step 1", 0, 80);
    scene.call("cudaLaunchKernel", 5, 10, 1);
    scene.kernel("void k<3>(int)", 12, 30, 1);
    scene.upload(model::Memory::pageable, 50, 60, 4096);
  });
  std::string text;
  report::Output out([&](std::string_view piece) { text += piece; });
  report::write_chrome_trace(recording, out);
  out.flush();
  return text;
}

// The first letter tells whether the rest is binary.
bool accepts_graph(std::string_view input) {
  const char* name = take<char>(input) == 'b' ? "graph.egr" : "graph";
  samples::EdgeList list;
  try {
    list = samples::read_graph(scratch_file(name, input));
  } catch (const std::runtime_error&) {
    return false;
  }
  constexpr int few_vertices = 10'000;  // More would only slow the fuzzer down.
  if (list.vertices < few_vertices) samples::graph_of(list, samples::Direction::forwards);
  return true;
}

std::vector<std::string> graph_seeds() {
  const std::string written = scratch_file("grid.mtx", "");
  samples::write_matrix_market(samples::grid_edges(2, 1), written);
  const std::int32_t binary[] = {2, 2, 0, 1, 2, 1, 0, 7, 7};
  return {"t" + read_small_file(written), "b" + bytes_of(binary),
          "tc roads\np sp 3 2\na 1 2 5\na 2 3 7\n", "t# From\tTo\n10\t20\n20\t30\n",
          "t\"id\";\"source\";\"target\";\"weight\"\r\n0;1;2;0.5\r\n1;2;3;1e3\r\n"};
}

}  // namespace

Target kineto_target() {
  return {
      "kineto", [](std::string_view input) { return accepts_file(scratch_file("json", input)); },
      [] {
        return std::vector{exported_scene(),
                           read_small_file(testing::source_file("tests/bad_input/kineto.json"))};
      }};
}

Target graph_target() {
  return {"graph", accepts_graph, graph_seeds};
}

}  // namespace kernscope::fuzz
