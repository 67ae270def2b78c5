#include <CLI/CLI.hpp>
#include <cstdio>

#include "common/sample.hpp"

namespace samples {
namespace {

void add_graph_options(CLI::App& app, Options& options) {
  CLI::Option* file = app.add_option(
      "FILE", options.file, "A graph: Matrix Market, DIMACS, an edge list or .egr. Else generated");
  file->check(CLI::ExistingPath.description(""));
  app.add_option("--graph", options.generator, "The kind of graph to generate")
      ->check(CLI::IsMember({"grid", "rmat"}))
      ->excludes(file);
  app.add_option("--scale", options.scale, "It has 2^SCALE vertices")
      ->check(CLI::Range(1, 24))
      ->excludes(file);
  app.add_option("--seed", options.seed, "Picks its edges and weights")->excludes(file);
}

void add_options(CLI::App& app, const Sample& sample, Options& options) {
  app.option_defaults()->always_capture_default();
  if (sample.generator != nullptr) {
    options.generator = sample.generator;
    options.scale = sample.scale;
    add_graph_options(app, options);
  }
  if (!sample.forms.empty()) {
    options.form = sample.forms.front();
    app.add_option("--form", options.form, "Which way to do it")
        ->check(CLI::IsMember(sample.forms));
  }
  if (const Sample::Number& number = sample.number; number.option != nullptr) {
    options.number = number.initial;
    app.add_option(number.option, options.number, number.meaning)
        ->check(CLI::Range(number.least, number.most));
  }
  if (sample.can_race) app.add_flag("--racy", options.racy, "Plain accesses in place of atomics");
  if (sample.is_tool) {
    options.device.is_gpu = false;
    app.add_option("--save", options.save, "Write the graph to this new Matrix Market file")
        ->check(CLI::NonexistentPath.description(""));
  } else {
    app.add_flag_callback(
        "--cpu", [&] { options.device.is_gpu = false; }, "Run the kernels as loops on the CPU");
  }
}

}  // namespace
}  // namespace samples

int main(int argc, char** argv) try {
  const samples::Sample sample = samples::this_sample();
  samples::Options options;
  CLI::App app(sample.purpose);
  samples::add_options(app, sample, options);
  app.failure_message([&](const CLI::App*, const CLI::Error& error) {
    return std::string(sample.name) + ": " + error.what() + '\n';
  });
  CLI11_PARSE(app, argc, argv);
  if (options.device.is_gpu) {
    const samples::Phase phase{"start CUDA"};
    samples::start_gpu();
  }
  sample.run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", samples::this_sample().name, error.what());
  return 1;
}
