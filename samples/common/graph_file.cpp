#include "common/graph_file.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "common/edge_list.hpp"

namespace samples {
namespace {

using std::to_string;

// Entries take memory only as they arrive. Vertices without an edge take memory but no room in the
// file, so a header may claim only so many.
void check_sizes(const Input& input, std::uint64_t vertices, std::uint64_t entries) {
  if (vertices == 0) input.fail("the graph has no vertices");
  if (std::max(vertices, entries) > most_entries) {
    input.fail("the limit is " + to_string(most_entries) + " vertices and as many entries");
  }
  if (vertices > (1 << 22) + 16 * entries) {
    input.fail(to_string(vertices) + " vertices are too many for " + to_string(entries) +
               " entries");
  }
}

// The entries of a file whose header gives their number, and whose ids count from 1.
class Declared {
 public:
  Declared(const Input& input, std::string_view vertices, std::string_view entries)
      : input_(input), entries_(input.whole_number(entries, "a count of entries")) {
    const std::uint64_t count = input.whole_number(vertices, "a count of vertices");
    check_sizes(input, count, entries_);
    list_.vertices = static_cast<int>(count);
  }

  void add(std::span<const std::string_view> fields) {
    if (fields.size() < 2) input_.fail("expected two vertex ids");
    if (list_.edges.size() == entries_) {
      input_.fail("more entries than the " + to_string(entries_) + " that the header gives");
    }
    list_.edges.push_back(
        {vertex(fields[0]), vertex(fields[1]), fields.size() > 2 ? input_.weight(fields[2]) : 1});
  }

  EdgeList finish(bool symmetric) {
    if (list_.edges.size() < entries_) {
      input_.fail("the file ends after " + to_string(list_.edges.size()) + " of its " +
                  to_string(entries_) + " entries");
    }
    list_.symmetric = symmetric;
    return std::move(list_);
  }

 private:
  int vertex(std::string_view field) const {
    const std::uint64_t id = input_.whole_number(field, "a vertex id");
    if (id < 1 || id > static_cast<std::uint64_t>(list_.vertices)) {
      input_.fail("vertex " + to_string(id) + " is not between 1 and " + to_string(list_.vertices));
    }
    return static_cast<int>(id - 1);
  }

  const Input& input_;
  std::uint64_t entries_;
  EdgeList list_;
};

EdgeList read_matrix_market(Input& input, const std::string& banner) {
  const auto says = [&](const char* word) { return banner.find(word) != std::string::npos; };
  const Fields size = input.split();
  if (says("array")) input.fail("a dense matrix is not a graph: save it in coordinate format");
  if (size.size() != 3) input.fail("expected the numbers of rows, columns and entries");
  if (size[0] != size[1]) input.fail("the matrix is not square");
  Declared entries(input, size[0], size[2]);
  const bool has_values = says("real") || says("integer") || says("complex");
  while (input.next_line()) {
    if (is_comment(input.line())) continue;
    const Fields& fields = input.split();
    if (has_values && fields.size() < 3) input.fail("expected a row, a column and a value");
    entries.add(fields);
  }
  return entries.finish(says("symmetric") || says("hermitian"));
}

// Shortest-path and flow files have arcs, `a`; colouring and clique files have edges, `e`.
EdgeList read_dimacs(Input& input) {
  const Fields problem = input.split();
  if (problem.size() != 4) input.fail("expected 'p KIND VERTICES ENTRIES'");
  Declared entries(input, problem[2], problem[3]);
  bool symmetric = false;
  while (input.next_line()) {
    if (input.line().starts_with('c') || is_comment(input.line())) continue;
    const Fields& fields = input.split();
    if (fields.empty() || fields[0] == "n") continue;
    if (fields[0] != "e" && (fields[0] != "a" || fields.size() < 4)) {
      input.fail("expected 'a FROM TO WEIGHT' or 'e U V'");
    }
    symmetric |= fields[0] == "e";
    entries.add(std::span(fields).subspan(1));
  }
  return entries.finish(symmetric);
}

// Up to `count` of them, and fewer if the file ends.
std::vector<std::uint32_t> read_words(Input& input, std::size_t count) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<std::uint32_t> words;
  while (words.size() < count) {
    const std::size_t have = words.size(), wanted = std::min<std::size_t>(count - have, 1 << 20);
    words.resize(have + wanted);
    const std::size_t bytes = input.read(&words[have], 4 * wanted);
    if (bytes % 4 != 0) input.fail("the file ends in the middle of a number");
    words.resize(have + bytes / 4);
    if (bytes < 4 * wanted) break;
  }
  return words;
}

EdgeList read_egr(Input& input) {
  const auto sizes = read_words(input, 2);
  if (sizes.size() < 2) input.fail("the file ends in its header");
  const std::uint32_t vertices = sizes[0], entries = sizes[1];
  check_sizes(input, vertices, entries);
  const auto offsets = read_words(input, vertices + 1), neighbours = read_words(input, entries);
  const auto weights = read_words(input, entries + 1);
  if (offsets.size() <= vertices || neighbours.size() < entries ||
      (!weights.empty() && weights.size() != entries)) {
    input.fail("the file's size does not fit its " + to_string(vertices) + " vertices and " +
               to_string(entries) + " entries");
  }
  if (offsets[0] != 0 || offsets.back() != entries || !std::ranges::is_sorted(offsets)) {
    input.fail("the offsets do not rise from 0 to " + to_string(entries));
  }
  EdgeList list{static_cast<int>(vertices)};
  list.edges.reserve(entries);
  for (int from = 0; from < list.vertices; ++from) {
    for (std::uint32_t at = offsets[from]; at < offsets[from + 1]; ++at) {
      if (neighbours[at] >= vertices) input.fail("entry " + to_string(at) + " names no vertex");
      const int weight = weights.empty() ? 1 : static_cast<int>(weights[at]);
      list.edges.push_back({from, static_cast<int>(neighbours[at]), static_cast<float>(weight)});
    }
  }
  return list;
}

}  // namespace

EdgeList read_graph(const std::string& path) {
  Input input(path);
  const auto is_named = [name = lower_case(path)](const std::string& ending) {
    return name.ends_with(ending) || name.ends_with(ending + ".gz");
  };
  if (is_named(".egr")) return read_egr(input);
  std::string banner, comment;
  while (input.next_line()) {
    const std::string line = lower_case(input.line());
    const auto is_dimacs = [&](char kind) {
      return line[0] == kind && (line.size() == 1 || line[1] == ' ' || line[1] == '\t');
    };
    if (line.starts_with("%%matrixmarket") || line.starts_with("%matrixmarket")) banner = line;
    if (is_comment(input.line())) comment = input.line();
    if (is_comment(input.line()) || is_dimacs('c')) continue;
    if (is_dimacs('p')) return read_dimacs(input);
    if (!banner.empty() || is_named(".mtx")) return read_matrix_market(input, banner);
    if (is_dimacs('a') && line.find_first_of("0123456789") != std::string::npos) {
      input.fail("an arc comes before the line 'p KIND VERTICES ENTRIES'");
    }
    return read_edge_list(input, comment);
  }
  input.fail("the file has no edges");
}

void write_matrix_market(const EdgeList& list, const std::string& path) {
  std::ofstream file(path);
  file.precision(std::numeric_limits<float>::max_digits10);
  file << "%%MatrixMarket matrix coordinate real " << (list.symmetric ? "symmetric\n" : "general\n")
       << list.vertices << ' ' << list.vertices << ' ' << list.edges.size() << '\n';
  for (const auto& [from, to, weight] : list.edges) {
    file << from + 1 << ' ' << to + 1 << ' ' << weight << '\n';
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace samples
