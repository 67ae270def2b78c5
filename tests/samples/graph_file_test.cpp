#include "common/graph_file.hpp"

#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <random>

#include "common/serial.hpp"
#include "testing/files.hpp"

namespace samples {
namespace {

using namespace kernscope::testing;
using namespace std::string_literals;
using ::testing::HasSubstr;

class GraphFile : public ::testing::Test {
 protected:
  // "3: 0>1 1>2*5", or the reason for refusing it.
  std::string read(const std::string& contents, const std::string& name = "g") const {
    try {
      const EdgeList list = read_graph(folder.write(name, contents));
      std::ostringstream text;
      text << list.vertices << ':';
      for (const auto& [from, to, weight] : list.edges) {
        text << ' ' << from << (list.symmetric ? '-' : '>') << to;
        if (weight != 1) text << '*' << weight;
      }
      return text.str();
    } catch (const std::runtime_error& error) {
      return error.what() + folder.path().size() + 1;
    }
  }

  std::string read_egr(const std::vector<int>& words) const {
    return read({reinterpret_cast<const char*>(words.data()), 4 * words.size()}, "g.egr");
  }

  TemporaryFolder folder;
  const std::string banner = "%%MatrixMarket matrix coordinate ";
};

TEST_F(GraphFile, EdgeListsAsPeopleSaveThem) {
  for (const char* text : {
           "0 1\n2 1\n",
           "0\t1\r\n2\t1",
           "0 1\r2 1\r",
           "\xEF\xBB\xBF# c\n\n  5   70 # c, d\n% c\n900 70\n\n",
           "from,to\n1,2\n,\n3,2\n",
           "My graph\n\nu;v\n1; 2;\n3; 2;\n",
           "\"Source\",\"Target\"\n\"1\",\"2\"\n\"3\",\"2\"\n",
           "Id,Label,Target,Source\n7,\"a, b\",2,1\n8,c;d,2,3\n",
           "Label,Source,Target\na b,1,2\nc,3,2\n",
           ",u,v\n0,1,2\n1,3,2\n",
           "1.0 , 2.0\n3.0 , 2.0\n",
           "1.000000e+01 2.000000e+01\n3.000000e+01 2.000000e+01\n",
           "colour,from,to\nx#1,1,2\nx#2,3,2\n",
           "1 2 {}\n3 2 {'colour': 'red'}\n",
           "7 4294967296\n18446744073709551615 4294967296\n",
       }) {
    EXPECT_EQ(read(text), "3: 0>1 2>1") << text;
  }
}

TEST_F(GraphFile, HeadersPickTheEnds) {
  const std::string triangle = "3: 0>1 1>2 2>0";
  for (const std::string header :
       {"total,from,to", "id,u,v", "edge_id,node1,node2", "id,start,end", "id,:START_ID,:END_ID",
        "year,FromNodeId,ToNodeId", "fromage,sourceid,targetid", "district,id_from,id_to",
        "id,node_a,node_b", ",citing,cited", "2020,from,to", "# id src dst",
        "Roads 2020\nid,from,to", "Roads of Rome, 1999\n2020\nid,from,to"}) {
    EXPECT_EQ(read(header + "\n10,5,6\n20,6,7\n30,7,5\n"), triangle) << header;
  }
  for (const char* text : {
           "source,topic,target\n5,100,6\n6,200,7\n7,300,5\n",
           "src_type,src_id,dst_type,dst_id\n0,5,1,6\n0,6,1,7\n0,7,1,5\n",
           "from_name,from_stop_id,to_name,to_stop_id\na,5,b,6\nb,6,c,7\nc,7,a,5\n",
           "u,v,start,end\n5,6,1,2\n6,7,1,2\n7,5,1,2\n",
           "\"from\" \"to\"\n\"1\" 5 6\n\"2\" 6 7\n\"3\" 7 5\n",
           "\"citing\" \"cited\"\n\"1\" 5 6\n\"2\" 6 7\n\"3\" 7 5\n",
           "5 6 from to\n6 7 a b\n7 5 u v\n",
           "My road graph\n5 6\n6 7\n7 5\n",
           "# edges from here to there\n5 6\n6 7\n7 5\n",
       }) {
    EXPECT_EQ(read(text), triangle) << text;
  }
}

TEST_F(GraphFile, Weights) {
  EXPECT_EQ(read("\"V1\" \"V2\" \"weight\"\n\"1\" 5 6 7\n"), "2: 0>1*7");
  EXPECT_EQ(read("user,item,rating\n1,2,4\n"), "2: 0>1*4");
  EXPECT_EQ(read("1 2 -0.5\n2 1 +1e2\n"), "2: 0>1*-0.5 1>0*100");
  EXPECT_EQ(read("src,dst,year,weight\n1,2,1999,3\n2,1,2000,\n"), "2: 0>1*3 1>0");
  EXPECT_EQ(read("1 2 {'weight': 4}\n2 1 {'a': 0, 'weight': 2.5}\n"), "2: 0>1*4 1>0*2.5");
}

TEST_F(GraphFile, FormatsWithAHeaderKeepIsolatedVertices) {
  EXPECT_EQ(read(banner + "pattern symmetric\r\n% c\r\n4 4 1\r\n2 1\r\n"), "4: 1-0");
  EXPECT_EQ(read(banner + "real general\n4 4 1\n\n2 1 .5\n"), "4: 1>0*0.5");
  EXPECT_EQ(read("4 4 1\n2 1\n", "g.mtx"), "4: 1>0");
  EXPECT_EQ(read("c x\np sp 4 1\nc\na 2 1 9\n"), "4: 1>0*9");
  EXPECT_EQ(read("p edge 4 1\ne 2 1\n"), "4: 1-0");
  EXPECT_EQ(read_egr({3, 1, 0, 0, 1, 1, 2}), "3: 1>2");
  EXPECT_EQ(read_egr({3, 1, 0, 0, 1, 1, 2, -7}), "3: 1>2*-7");
}

TEST_F(GraphFile, RefusalsNameTheLine) {
  const std::string real = banner + "real general\n";
  const std::pair<std::string, const char*> cases[] = {
      {"", "g: the file has no edges"},
      {"1 2\r\n\r\n3 x\r\n", "g:3: 'x' is not a vertex id"},
      {"1 x\n", "g:1: 'x' is not"},
      {"Roads 2020\n1 2\n", "g:1: 'Roads' is not"},
      {"year,citing,cited\n\n1,2,3\n", "g:1: the header does not say which columns"},
      {"src_x,src_y,dst_x,dst_y\n1,2,3,4\n", "g:1: several columns could be"},
      {"from to\n1 5 6\n", "g:1: the header has 2 names, but the first edge has 3"},
      {"From Rome to Milan\n1 5 6\n", "g:1: the header has 4 names"},
      {"\n3 3\n0 1\n1 2\n2 0\n", "g:2: this may be the counts of vertices and edges"},
      {"1 2\n-3 4\n", "g:2: '-3' is not"},
      {"1 2\n3.5 4\n", "g:2: '3.5' is not"},
      {"1 2\n1 18446744073709551616\n", "g:2: '18446744073709551616' is not"},
      {"1 2\n3 \x1b[2J\n", "g:2: '?[2J' is not"},
      {"1,2\n#N/A,4\n", "g:2: '#N/A' is not"},
      {"#DIV/0!,2\n3,4\n", "g:1: '#DIV/0!' is not"},
      {"1,2,#REF!\n", "g:1: '#REF!' is not a weight"},
      {"1;2\n1.000;4\n", "g:2: '1.000' is not"},
      {"1,2\n1.23457E+11,4\n", "g:2: '1.23457E+11' is not"},
      {"1 2\n3\n", "g:2: expected two vertex ids"},
      {"1 2\n3 4 5 6\n", "g:2: 4 fields, but the first edge has 2"},
      {"1;2;0.500\n2;3;1.5\n3;4;1.500\n", "g:3: the point in '1.500' may mark thousands"},
      {"1;2;0,5\n", "g:1: '0,5' is not a weight"},
      {"1 2 3\n1 2 nan\n", "g:2: 'nan' is not a weight"},
      {"ann,bo\nbo,cy\n", "vertex ids must be whole numbers"},
      {"1\0 \0002\0"s, "g:1: this is not UTF-8 text"},
      {"1 2\n" + std::string(3 << 20, '7'), "g:2: the line is over 1 MB"},
      {real + "2 2 1\n0 1 1\n", "g:3: vertex 0 is not between 1 and 2"},
      {real + "2 2 1\n1 2\n", "g:3: expected a row, a column and a value"},
      {real + "2 2 1\n1 2 1\n2 1 1\n", "g:4: more entries than the 1"},
      {real + "2 3 0\n", "g:2: the matrix is not square"},
      {real + "2000000000 2000000000 1\n", "g:2: the limit is"},
      {real + "900000000 900000000 1\n", "g:2: 900000000 vertices are too many"},
      {real + "900000000 900000000 1000000000\n1 2 3\n", "g:3: the file ends after 1 of its"},
      {"%%MatrixMarket matrix array real general\n2 2\n", "g:2: a dense matrix"},
      {"a 1 2 3\n", "g:1: an arc comes before"},
      {"p sp 2 1\nx 1 2\n", "g:2: expected 'a FROM TO WEIGHT'"},
      {"p sp 2 1\na 1 2\n", "g:2: expected 'a FROM TO WEIGHT'"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(read(text), HasSubstr(message));
  EXPECT_THAT(read_egr({1'000'000'000, 1'000'000'000, 0}), HasSubstr("size does not fit"));
  EXPECT_THAT(read_egr({-1, 0}), HasSubstr("the limit is"));
  EXPECT_THAT(read_egr({2, 1, 0, 2, 1, 0}), HasSubstr("offsets do not rise"));
  EXPECT_THAT(read_egr({2, 1, 0, 1, 1, 2}), HasSubstr("entry 0 names no vertex"));
}

TEST_F(GraphFile, Gzip) {
  std::string packed(100, 0);
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>("1 2\n")),
                  .avail_in = 4,
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = 100};
  deflateInit2(&stream, 6, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  EXPECT_EQ(read(packed), "2: 0>1");
  EXPECT_THAT(read(packed.substr(0, packed.size() - 3)), HasSubstr("cut short"));
}

// It is several times the size of the reader's buffer.
TEST_F(GraphFile, ASavedGraphReadsBack) {
  const EdgeList list = rmat_edges(14, 3);
  write_matrix_market(list, folder.file("g.mtx"));
  EXPECT_TRUE(std::ranges::equal(read_graph(folder.file("g.mtx")).edges, list.edges,
                                 [](const Edge& a, const Edge& b) {
                                   return a.from == b.from && a.to == b.to && a.weight == b.weight;
                                 }));
}

TEST_F(GraphFile, DamagedFilesAreReadWithinBoundsOrRefused) {
  const std::string seeds[] = {banner + "real general\n3 3 2\n1 2 .5\n3 1 2\n",
                               "c\np sp 3 2\na 1 2 3\na 3 1 4\n", "src,dst,weight\n1,2,3\n9,1,4\n"};
  const std::string_view letters = "0129 ,;\t\r\n\"#%-.acep{";
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string text = seeds[round % 3];
    for (int i = 0; i < 2; ++i) text[random() % text.size()] = letters[random() % letters.size()];
    try {
      const EdgeList list = read_graph(folder.write("g", text));
      for (const Edge& edge : list.edges) {
        ASSERT_TRUE(std::min(edge.from, edge.to) >= 0 &&
                    std::max(edge.from, edge.to) < list.vertices)
            << text;
      }
    } catch (const std::runtime_error& error) {
      ASSERT_THAT(error.what(), ::testing::ContainsRegex("/g:[0-9]+: ")) << text;
    }
  }
}

// Vertices, entries, loops; then edges, largest degree, components and triangles of the simple
// graph.
std::vector<long> figures_of(const EdgeList& list) {
  const Graph graph = graph_of(list, Direction::both);
  std::vector<int> labels(graph.vertices(), unlabelled);
  long largest = 0, corners = 0;
  for (int vertex = 0; vertex < graph.vertices(); ++vertex) {
    largest = std::max<long>(largest, graph.degree(vertex));
    flood(graph, vertex, vertex, labels);
    const auto row = graph.row(vertex);
    for (const int next : row) {
      if (next > vertex) break;
      std::vector<int> common;
      std::ranges::set_intersection(row, graph.row(next), std::back_inserter(common));
      corners += std::ssize(common);
    }
  }
  const long loops = std::ranges::count_if(list.edges, [](Edge e) { return e.from == e.to; });
  return {graph.vertices(), std::ssize(list.edges),   loops,      graph.arcs() / 2,
          largest,          count_components(labels), corners / 3};
}

TEST_F(GraphFile, PublicGraphsHaveTheirKnownFigures) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::pair<std::string, std::vector<long>> graphs[] = {
      {"cora.cites", {2708, 5429, 0, 5278, 168, 78, 1630}},
      {"rome99.gr", {3353, 8870, 0, 4831, 6, 1, 132}},
      {"as20.txt", {6474, 26467, 1323, 12572, 1458, 1, 6584}},
      {"wiki-vote.txt", {7115, 103689, 0, 100762, 1065, 24, 608389}},
      {"jagmesh7.mtx", {1138, 4294, 1138, 3156, 6, 1, 2016}},
      {"netscience.mtx", {1589, 2742, 0, 2742, 34, 396, 3764}},
      {"karate.mtx", {34, 78, 0, 78, 17, 1, 45}},
      {"west0067.mtx", {67, 294, 2, 287, 16, 1, 120}},
      {"power-law-500.egr", {500, 6000, 0, 3000, 103, 260, 24355}}};
  for (const auto& [name, figures] : graphs) {
    EXPECT_EQ(figures_of(read_graph(shared_file("graphs/" + name))), figures) << name;
  }
}

}  // namespace
}  // namespace samples
