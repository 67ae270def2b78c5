// A five-point stencil over the 199 inner rows of an image: with a launch for each row, in one
// kernel, or as a CUDA graph of the 199 launches.
//
// `mistimed` compares the first two as people often do, and so finds a speed-up that is not there.
// `sizes` runs the one kernel on ever wider images, to show where launch cost stops mattering.
#include <cstdio>
#include <string>

#include "common/launch.cuh"
#include "common/sample.hpp"

namespace samples {
namespace {

constexpr int rows = 199, repeats = 20;

// A row runs on into the next, so that no column is special.
struct SmoothPixel {
  const int* input;
  int* output;
  int width, first;

  ANYWHERE void operator()(int i) const {
    const int* pixel = input + width + first + i;
    output[first + i] = 4 * pixel[0] + pixel[-1] + pixel[1] + pixel[-width] + pixel[width];
  }
};

std::vector<int> make_pixels(int width) {
  std::vector<int> pixels((rows + 2) * width);
  for (unsigned i = 0; i < pixels.size(); ++i) pixels[i] = scramble(i) % 256;
  return pixels;
}

struct Image {
  Device device;
  int width;
  std::vector<int> pixels = make_pixels(width);
  Array<int> input{device, pixels}, output{device, static_cast<std::size_t>(rows*width)};

  SmoothPixel from_row(int row) const { return {input.data(), output.data(), width, row * width}; }

  void row_by_row() const {
    for (int row = 0; row < rows; ++row) launch(device, width, from_row(row));
  }

  void at_once() const { launch(device, rows * width, from_row(0)); }

  // The kernel's first launch also loads it. Its result is wiped, so that it cannot pass the check.
  void warm_up() const {
    const Phase phase{"warm-up"};
    launch(device, 1, from_row(0));
    output.fill_bytes(0);
    device.wait();
  }

  template <class Pass>
  void repeat(const std::string& name, Pass pass) const {
    warm_up();
    const Phase phase{name};
    note("bytes", repeats * (input.bytes() + output.bytes()));
    for (int i = 0; i < repeats; ++i) pass();
    device.wait();
  }

  bool is_right() const {
    const std::vector<int> found = output.read();
    const Phase phase{"verify"};
    std::vector<int> expected;
    for (int at = width; at < (rows + 1) * width; ++at) {
      expected.push_back(4 * pixels[at]);
      for (const int step : {-width, -1, 1, width}) expected.back() += pixels[at + step];
    }
    return found == expected;
  }
};

void as_cuda_graph(const Image& image) {
  const cudaStream_t stream = image.device.stream;
  std::vector<Launch<SmoothPixel>> launches;
  for (int row = 0; row < rows; ++row) launches.push_back({image.width, image.from_row(row)});
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (Launch<SmoothPixel>& each : launches) each.on(image.device);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&ready, graph));
  image.repeat("solve", [&] { check(cudaGraphLaunch(ready, stream)); });
  check(cudaGraphExecDestroy(ready));
  check(cudaGraphDestroy(graph));
}

void mistimed(const Image& image) {
  image.warm_up();
  const Phase phase{"solve"};
  const auto start = Clock::now();
  image.row_by_row();
  image.device.wait();
  const auto middle = Clock::now();
  image.at_once();
  const auto end = Clock::now();  // The kernel has barely begun.
  std::fprintf(stderr, "timed by hand: one kernel is %.1f times as fast as 199\n",
               microseconds(middle - start) / microseconds(end - middle));
}

bool over_sizes(Device device, int widest) {
  const Phase phase{"solve"};
  for (int width = widest; width > 0; width /= 4) {
    const Image image{device, width};
    image.repeat("width " + std::to_string(width), [&] { image.at_once(); });
    if (!image.is_right()) return false;
  }
  return true;
}

void run(const Options& options) {
  const OwnStream device(options.device);  // The default stream cannot be captured.
  const std::int64_t width = options.number;
  note("vertices", rows * width);
  note("edges", 4 * rows * width);
  if (options.form == "sizes") return verify(over_sizes(device, options.number));

  const Image image{device, options.number};
  if (options.form == "mistimed") {
    mistimed(image);
  } else if (options.form == "fused") {
    image.repeat("solve", [&] { image.at_once(); });
  } else if (options.form == "graph" && device.is_gpu) {
    as_cuda_graph(image);
  } else {
    image.repeat("solve", [&] { image.row_by_row(); });
  }
  verify(image.is_right());
}

}  // namespace

Sample this_sample() {
  return {.name = "stencil",
          .purpose = "A stencil in 199 launches, in one kernel or as a CUDA graph",
          .run = run,
          .forms = {"launches", "fused", "graph", "mistimed", "sizes"},
          .generator = nullptr,
          .number = {"--width", "Pixels in a row", 256, 1, 1 << 20}};
}

}  // namespace samples
