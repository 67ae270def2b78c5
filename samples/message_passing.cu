// One layer of a graph neural network: each edge makes a message from its source's features, and
// each vertex sums its messages.
//
// The form `bucketed` does what a framework must do for a reduce function that the user wrote: it
// groups the vertices by degree, and launches three kernels for each group. Its hand timers are
// wrong on purpose. The form `fused` is one kernel, with a sound timer.
#include <algorithm>
#include <cstdio>
#include <map>

#include "common/launch.cuh"
#include "common/sample.hpp"

namespace samples {
namespace {

constexpr int width = 8, epochs = 10;

// A dense layer and a ReLU. In whole numbers, every order of summing gives the same answer.
ANYWHERE int message_from(const int* features, int vertex, int column) {
  int sum = 0;
  for (int k = 0; k < width; ++k) sum += features[vertex * width + k] * ((k ^ column) % 4 - 1);
  return sum > 0 ? sum : 0;
}

// In each kernel, thread i handles feature i % width of item i / width.
struct GatherMessages {
  const int *neighbours, *features;
  int* messages;

  ANYWHERE void operator()(int i) const {
    messages[i] = message_from(features, neighbours[i / width], i % width);
  }
};

struct Bucket {
  const int* vertices;
  int degree;
};

struct GatherMailbox {
  Bucket bucket;
  const int *offsets, *messages;
  int* mailbox;

  ANYWHERE void operator()(int i) const {
    const int slot = i / width;
    const int arc = offsets[bucket.vertices[slot / bucket.degree]] + slot % bucket.degree;
    mailbox[i] = messages[arc * width + i % width];
  }
};

struct AggregateMailbox {
  Bucket bucket;
  const int* mailbox;
  int* sums;

  ANYWHERE void operator()(int i) const {
    const int* first = mailbox + i / width * bucket.degree * width + i % width;
    int sum = 0;
    for (int slot = 0; slot < bucket.degree; ++slot) sum += first[slot * width];
    sums[i] = sum;
  }
};

struct ScatterSums {
  Bucket bucket;
  const int* sums;
  int* output;

  ANYWHERE void operator()(int i) const {
    output[bucket.vertices[i / width] * width + i % width] = sums[i];
  }
};

struct FusedAggregate {
  Rows rows;
  const int* features;
  int* output;

  ANYWHERE void operator()(int i) const {
    int sum = 0;
    for (const int next : rows[i / width]) sum += message_from(features, next, i % width);
    output[i] = sum;
  }
};

struct Layer {
  Device device;
  const Graph& graph;
  const DeviceGraph& uploaded;
  const int* features;
  int* output;
};

// The graph is on the GPU, so its degrees are read back first. That waits for the messages.
void reduce_by_degree(const Layer& layer, const int* messages, const Array<int>& order,
                      int* mailbox, int* sums) {
  const std::vector<int> offsets = layer.uploaded.offsets.read();
  std::map<int, std::vector<int>> by_degree;
  for (int v = 0; v < layer.graph.vertices(); ++v) {
    by_degree[offsets[v + 1] - offsets[v]].push_back(v);
  }
  std::vector<int> sorted;
  for (const auto& [degree, members] : by_degree) {
    sorted.insert(sorted.end(), members.begin(), members.end());
  }
  order.write(sorted);

  const int* next = order.data();
  for (const auto& [degree, members] : by_degree) {
    const Bucket bucket{next, degree};
    const int count = static_cast<int>(members.size()) * width;
    launch(layer.device, count * degree,
           GatherMailbox{bucket, layer.uploaded.offsets.data(), messages, mailbox});
    launch(layer.device, count, AggregateMailbox{bucket, mailbox, sums});
    launch(layer.device, count, ScatterSums{bucket, sums, layer.output});
    next += members.size();
  }
}

void bucketed(const Layer& layer) {
  const Device device = layer.device;
  const int vertices = layer.graph.vertices(), size = layer.graph.arcs() * width;
  const Array<int> messages(device, size), mailbox(device, size);
  const Array<int> order(device, vertices), sums(device, vertices * width);
  const GatherMessages gather{layer.uploaded.neighbours.data(), layer.features, messages.data()};
  {
    const Phase phase{"warm-up"};
    launch(device, size, gather);
    reduce_by_degree(layer, messages.data(), order, mailbox.data(), sums.data());
    device.wait();
  }
  const Phase solve{"solve"};
  Clock::duration messaging{}, reducing{};
  for (int epoch = 0; epoch < epochs; ++epoch) {
    const auto start = Clock::now();
    {
      const Phase phase{"message"};
      note("edges", layer.graph.arcs());
      launch(device, size, gather);
    }
    const auto middle = Clock::now();  // Nothing has waited for that kernel.
    {
      const Phase phase{"reduce"};
      reduce_by_degree(layer, messages.data(), order, mailbox.data(), sums.data());
    }
    reducing += Clock::now() - middle;
    messaging += middle - start;
  }
  device.wait();
  std::fprintf(stderr, "timed by hand: message %.0f us, reduce %.0f us an epoch\n",
               microseconds(messaging) / epochs, microseconds(reducing) / epochs);
}

void fused(const Layer& layer) {
  const FusedAggregate aggregate{layer.uploaded.rows(), layer.features, layer.output};
  const int size = layer.graph.vertices() * width;
  {
    const Phase phase{"warm-up"};
    launch(layer.device, size, aggregate);
    layer.device.wait();
  }
  const Phase solve{"solve"};
  note("edges", std::int64_t{epochs} * layer.graph.arcs());
  const auto start = Clock::now();
  for (int epoch = 0; epoch < epochs; ++epoch) launch(layer.device, size, aggregate);
  layer.device.wait();
  const auto time = Clock::now() - start;
  std::fprintf(stderr, "timed by hand: %.0f us an epoch\n", microseconds(time) / epochs);
}

std::vector<int> serial_layer(const Graph& graph, const std::vector<int>& features) {
  const Phase phase{"verify"};
  std::vector<int> output(features.size());
  for (int from = 0; from < graph.vertices(); ++from) {
    for (const int to : graph.row(from)) {
      for (int k = 0; k < width; ++k) {
        output[to * width + k] += message_from(features.data(), from, k);
      }
    }
  }
  return output;
}

void run(const Options& options) {
  const Graph graph = load_graph(load_edges(options));
  require_int(std::int64_t{width} * std::max(graph.arcs(), graph.vertices()), "messages");
  std::vector<int> features(graph.vertices() * width);
  for (unsigned i = 0; i < features.size(); ++i) features[i] = scramble(i) % 4;

  const DeviceGraph uploaded(options.device, graph);
  const Array<int> input(options.device, features), output(options.device, features.size());
  const Layer layer{options.device, graph, uploaded, input.data(), output.data()};
  (options.form == "fused" ? fused : bucketed)(layer);
  const std::vector<int> found = output.read();
  verify(found == serial_layer(graph, features));
}

}  // namespace

Sample this_sample() {
  return {.name = "message_passing",
          .purpose = "A layer of a graph neural network, bucketed by degree or in one kernel",
          .run = run,
          .forms = {"bucketed", "fused"},
          .scale = 8};
}

}  // namespace samples
