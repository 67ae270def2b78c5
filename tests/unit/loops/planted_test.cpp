// Seeded random programs, whose loops are known because they were planted.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "program.hpp"

namespace kernscope::testing {
namespace {

using analysis::Loop;

class Planted : public ::testing::Test {
 protected:
  template <typename Check>
  void for_seeds(int count, const Check& check) {
    for (int seed = 0; seed < count; ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      random_.seed(seed);
      next_name_ = 'a';
      check();
    }
  }

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  /// Kernels that have not been used yet.
  std::string fresh(int count) {
    std::string names;
    for (; count > 0; --count) {
      if (next_name_ == '~') ++next_name_;
      names += static_cast<char>(next_name_++);
    }
    return names;
  }

  /// Each thread's operations keep their order. Thread n uses stream n, if `own_streams`.
  std::vector<Loop> interleaved(int threads, const std::string& each, bool own_streams) {
    Program program;
    std::vector<std::pair<model::TrackId, std::size_t>> live;
    live.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) live.emplace_back(thread, 0);
    while (!live.empty()) {
      const auto turn = live.begin() + between(0, static_cast<int>(live.size()) - 1);
      program.stream = own_streams ? turn->first : 0;
      program.run({each[turn->second]});
      if (++turn->second == each.size()) live.erase(turn);
    }
    return program.loops();
  }

 private:
  std::mt19937 random_;
  int next_name_ = 'a';
};

TEST_F(Planted, ExactLoopsKeepTheirBounds) {
  for_seeds(200, [&] {
    const std::string names = fresh(between(3, 20));
    std::string body = fresh(1);
    for (int more = between(7, 60); more > 0; --more) {
      body += names[between(0, static_cast<int>(names.size()) - 1)];
    }
    std::rotate(body.begin(), body.begin() + between(0, 7), body.end());
    const std::string set_up = fresh(between(0, 9));
    const int iterations = between(2, 40);
    const Loop loop = Program().run(set_up + times(iterations, body) + fresh(2)).loops().at(0);
    EXPECT_EQ(loop.iterations, iterations) << body;
    EXPECT_EQ(loop.first_correlation, set_up.size() + 1) << body;
    EXPECT_EQ(loop.last_correlation, set_up.size() + iterations * body.size()) << body;
  });
}

TEST_F(Planted, OptionalStepsAndVariantsChangeNoCount) {
  for_seeds(200, [&] {
    const std::string front = fresh(between(1, 6)), back = fresh(between(2, 6));
    const std::string variants = fresh(2), optional = fresh(1);
    const int iterations = between(40, 400), rarity = between(2, 12);
    std::string text = fresh(3);
    for (int step = 0; step < iterations; ++step) {
      text += front + variants[between(0, 1)];
      if (between(1, rarity) == 1) text += optional;
      text += back;
    }
    const std::vector<Loop> loops = Program().run(text + fresh(3)).loops();
    ASSERT_EQ(outline(loops), std::to_string(iterations)) << text;
    EXPECT_EQ(loops[0].first_correlation, 4);
    EXPECT_EQ(loops[0].last_correlation, text.size());
  });
}

TEST_F(Planted, InnerTripCountsMayFollowTheData) {
  for_seeds(200, [&] {
    const std::string front = fresh(between(0, 3)), inner = fresh(between(1, 3));
    const std::string back = fresh(static_cast<int>(inner.size()) - 1) + "!";
    const int iterations = between(10, 60);
    int trips = 0;
    std::string text = "^^";
    for (int step = 0; step < iterations; ++step) {
      const int more = between(8, 40);
      trips += more;
      text.append(front).append(times(more, inner)).append(back);
    }
    EXPECT_EQ(outline(Program().run(text + fresh(2)).loops()),
              std::to_string(iterations) + "[" + std::to_string(trips) + "]")
        << text;
  });
}

TEST_F(Planted, NestedLoopsInARowAreAllFound) {
  for_seeds(100, [&] {
    std::string text, expected;
    for (int loop = between(1, 4); loop > 0; --loop) {
      const int epochs = between(2, 5), batches = between(4, 12), layers = between(4, 9);
      const std::string batch = fresh(2) + times(layers, fresh(between(2, 4))) + fresh(2);
      text += fresh(between(0, 2)) + times(epochs, times(batches, batch) + fresh(2));
      expected += " " + std::to_string(epochs) + "[" + std::to_string(epochs * batches) + "[" +
                  std::to_string(epochs * batches * layers) + "]]";
    }
    EXPECT_EQ(outline(Program().run(text).loops()), expected.substr(1)) << text;
  });
}

TEST_F(Planted, StreamsMayInterleaveInAnyOrder) {
  for_seeds(100, [&] {
    const std::vector<std::string> work{fresh(between(2, 9)), fresh(between(2, 9)), fresh(3)};
    const int iterations = between(10, 200);
    Program program;
    for (int step = 0; step < iterations; ++step) {
      program.stream = 0;
      program.run("^");
      for (std::vector<std::string> left = work; left != std::vector<std::string>(3);) {
        std::string& next = left[program.stream = between(0, 2)];
        program.run(next.substr(0, 1));
        next.erase(0, 1);
      }
      program.stream = 0;
      program.run("!");
    }
    EXPECT_EQ(outline(program.loops()), std::to_string(iterations));
  });
}

TEST_F(Planted, ManyThreadsMakeOneLoop) {
  for_seeds(24, [&] {
    const std::string body = std::vector{"k!", "^k!", "abc!", "kk!"}[between(0, 3)];
    const int threads = between(0, 1) == 0 ? 50 : between(2, 16);
    const std::vector<Loop> loops = interleaved(threads, times(100, body), between(0, 1) == 0);
    ASSERT_FALSE(loops.empty()) << body;
    EXPECT_EQ(loops[0].iterations, threads * 100) << body;
    EXPECT_EQ(loops[0].first_correlation, 1) << body;
    EXPECT_EQ(loops[0].last_correlation, body.size() * threads * 100) << body;
  });
}

TEST_F(Planted, RandomOperationsMakeNoLoop) {
  for_seeds(100, [&] {
    const int names = between(6, 120);
    std::string text;
    for (int count = between(20, 5000); count > 0; --count) {
      text += static_cast<char>(130 + between(1, names));
    }
    EXPECT_EQ(outline(Program().run(text).loops()), "") << names << " names in " << text.size();
  });
}

}  // namespace
}  // namespace kernscope::testing
