#include "model/read_ahead.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include "support/error.hpp"

namespace kernscope::model {
namespace {

constexpr std::int64_t block_events = 300;

struct Readings {
  std::atomic<int> all = 0, by_other_threads = 0;
};

// Each event starts at the number of its row.
class Numbers : public BlockSource {
 public:
  explicit Numbers(Readings& readings, std::int64_t damaged_row = -1)
      : readings_(readings), damaged_row_(damaged_row) {}

  void read(const Block& block, std::int64_t first, std::int64_t count,
            std::vector<Event>& events) override {
    ++readings_.all;
    if (std::this_thread::get_id() != maker_) ++readings_.by_other_threads;
    if (block.first_row == damaged_row_) fail("damaged");
    events.clear();
    for (std::int64_t row = 0; row < count; ++row)
      events.push_back({block.first_row + first + row});
  }

 private:
  Readings& readings_;
  std::int64_t damaged_row_;
  std::thread::id maker_ = std::this_thread::get_id();
};

std::vector<Block> blocks_of(TrackId tracks, TrackId each) {
  std::vector<Block> blocks;
  for (TrackId index = 0; index < tracks * each; ++index) {
    blocks.push_back({index % tracks, index * block_events, block_events, index * block_events});
  }
  return blocks;
}

void expect_rows(BlockSource& source, const Block& block, std::int64_t first = 0) {
  std::vector<Event> events(3);
  source.read(block, first, block_events - first, events);
  ASSERT_EQ(std::ssize(events), block_events - first);
  EXPECT_EQ(events.front().start, block.first_row + first);
  EXPECT_EQ(events.back().start, block.first_row + block_events - 1);
}

TEST(ReadAhead, ReadsEachBlockOnceAndAllButATracksFirstTwoOnAnotherThread) {
  const std::vector<Block> blocks = blocks_of(2, 50);
  Readings readings;
  const auto source = reading_ahead(std::make_unique<Numbers>(readings), blocks);
  for (const Block& block : blocks) expect_rows(*source, block);
  EXPECT_EQ(readings.all, 100);
  EXPECT_EQ(readings.by_other_threads, 96);
}

TEST(ReadAhead, GivesTheRightRowsToReadersThatJumpAbout) {
  const std::vector<Block> blocks = blocks_of(30, 12);
  Readings readings;
  const auto source = reading_ahead(std::make_unique<Numbers>(readings), blocks);
  const auto wander = [&](unsigned seed) {
    std::minstd_rand random(seed);
    for (std::size_t step = 0, at = 0; step < 1500; ++step) {
      at = (random() % 100 == 0 ? random() : at + 1) % blocks.size();
      expect_rows(*source, blocks[at], random() % 10 == 0 ? 7 : 0);
    }
  };
  const std::jthread other(wander, 1);
  wander(2);
}

TEST(ReadAhead, FailsOnlyWhenTheDamagedBlockIsAskedFor) {
  const std::vector<Block> blocks = blocks_of(1, 8);
  Readings readings;
  const auto source =
      reading_ahead(std::make_unique<Numbers>(readings, blocks[5].first_row), blocks);
  for (int index = 0; index < 5; ++index) expect_rows(*source, blocks[index]);
  std::vector<Event> events;
  EXPECT_THROW(source->read(blocks[5], 0, block_events, events), Error);
  expect_rows(*source, blocks[6]);
}

}  // namespace
}  // namespace kernscope::model
