// The fuzzer's targets, without the fuzzer.
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "support/file.hpp"
#include "targets/targets.hpp"
#include "testing/files.hpp"

namespace kernscope::fuzz {

// NOLINTNEXTLINE(readability-identifier-naming)
void PrintTo(const Target& target, std::ostream* out) {
  *out << target.name;
}

namespace {

class Fuzz : public ::testing::TestWithParam<Target> {};

TEST_P(Fuzz, AcceptsItsSeeds) {
  for (const std::string& seed : GetParam().seeds()) EXPECT_TRUE(GetParam().accepts(seed));
}

// It would silently cut them at its -max_len.
TEST_P(Fuzz, HasSeedsThatTheFuzzerTakesWhole) {
  for (const std::string& seed : GetParam().seeds()) EXPECT_LE(seed.size(), 4096);
}

TEST_P(Fuzz, AcceptsOrRefusesChangedSeeds) {
  const std::vector<std::string> seeds = GetParam().seeds();
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string input = seeds[random() % seeds.size()];
    for (int count = 0; count <= round % 4; ++count) {
      input[random() % input.size()] = static_cast<char>(random());
    }
    EXPECT_NO_THROW(GetParam().accepts(input)) << "round " << round;
  }
}

TEST_P(Fuzz, AcceptsOrRefusesWhatOnceBrokeIt) {
  for (const auto& file :
       std::filesystem::directory_iterator(testing::source_file("tests/fuzz/found"))) {
    if (!file.path().filename().string().starts_with(GetParam().name + "-")) continue;
    EXPECT_NO_THROW(GetParam().accepts(read_small_file(file.path()))) << file.path();
  }
}

INSTANTIATE_TEST_SUITE_P(Readers, Fuzz, ::testing::ValuesIn(all_targets()));

}  // namespace
}  // namespace kernscope::fuzz
