// A minimum spanning forest by Boruvka's method: in each round, every tree takes its lightest edge
// to another. An edge without a weight weighs 1.
#include <algorithm>
#include <cstdio>
#include <cuda/std/bit>
#include <numeric>

#include "common/forest.cuh"
#include "common/launch.cuh"
#include "common/sample.hpp"

namespace samples {
namespace {

// Orders edges by weight and then by index. With no ties, the trees' choices make no cycle.
using Key = unsigned long long;
constexpr Key no_edge = ~Key{0};

ANYWHERE Key key_of(float weight, int index) {
  const auto bits = cuda::std::bit_cast<unsigned>(weight);
  return Key{weight < 0 ? ~bits : bits | 1U << 31} << 32 | index;
}

// No sets are joined during this kernel, so the roots stand still.
template <class Access>
struct OfferEdge {
  const Edge* edges;
  Forest<Access> forest;
  Key* lightest;

  ANYWHERE void operator()(int index) const {
    const Edge edge = edges[index];
    const int roots[] = {forest.root(edge.from), forest.root(edge.to)};
    if (roots[0] == roots[1]) return;
    const Key key = key_of(edge.weight, index);
    for (const int root : roots) {
      // A stale key is too large, which only costs an atomic.
      if (key < Access::load(lightest[root])) Atomic<Key>(lightest[root]).fetch_min(key, relaxed);
    }
  }
};

template <class Access>
struct TakeLightest {
  const Edge* edges;
  Forest<Access> forest;
  Key* lightest;
  int *chosen, *grew;

  ANYWHERE void operator()(int vertex) const {
    if (lightest[vertex] == no_edge) return;
    const auto index = static_cast<unsigned>(lightest[vertex]);
    lightest[vertex] = no_edge;
    // If two trees take the same edge, only one of them joins.
    if (!forest.join(edges[index].from, edges[index].to)) return;
    chosen[index] = 1;
    Access::store(*grew, 1);
  }
};

template <class Access>
std::vector<int> boruvka(Device device, const EdgeList& list) {
  const int count = static_cast<int>(list.edges.size());
  const Array<Edge> edges(device, list.edges);
  const Array<Key> lightest(device, list.vertices);
  const Array<int> parents(device, list.vertices), chosen(device, count), grew(device, 1);
  const Forest<Access> forest{parents.data()};
  const TakeLightest<Access> take{edges.data(), forest, lightest.data(), chosen.data(),
                                  grew.data()};
  for (const char* pass : passes) {
    const Phase phase{pass};
    note("edges", count);
    lightest.fill_bytes(0xFF);
    chosen.fill_bytes(0);
    launch(device, list.vertices, MakeSets{parents.data()});
    do {
      grew.fill_bytes(0);
      launch(device, count, OfferEdge<Access>{edges.data(), forest, lightest.data()});
      launch(device, list.vertices, take);
    } while (grew.read(0) != 0);
  }
  return chosen.read();
}

std::vector<int> kruskal(const EdgeList& list) {
  const Phase phase{"verify"};
  std::vector<int> order(list.edges.size()), chosen(order.size()), parents(list.vertices);
  std::iota(order.begin(), order.end(), 0);
  std::iota(parents.begin(), parents.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return list.edges[a].weight < list.edges[b].weight; });
  const auto root = [&](int vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (const int index : order) {
    const int one = root(list.edges[index].from), other = root(list.edges[index].to);
    chosen[index] = one != other;
    parents[one] = other;
  }
  return chosen;
}

void run(const Options& options) {
  const EdgeList list = load_edges(options);
  load_graph(list);  // For its size alone.
  const auto chosen = (options.racy ? boruvka<Racy> : boruvka<RaceFree>)(options.device, list);
  verify(chosen == kruskal(list));
  double weight = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) weight += chosen[i] * list.edges[i].weight;
  std::printf("tree edges: %td\nweight: %.12g\n", std::ranges::count(chosen, 1), weight);
}

}  // namespace

Sample this_sample() {
  return {.name = "mst", .purpose = "A minimum spanning forest", .run = run, .can_race = true};
}

}  // namespace samples
