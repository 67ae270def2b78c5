// Queries against brute force, and the zoom levels in a file.
#include <gmock/gmock.h>

#include <filesystem>
#include <future>
#include <random>
#include <set>

#include "store/sqlite.hpp"
#include "store/store.hpp"
#include "support/error.hpp"
#include "testing/files.hpp"
#include "timelines.hpp"

namespace kernscope::testing {
namespace {

using timeline::Item;
using timeline::no_deadline;
using timeline::Piece;
using timeline::RowKind;
using timeline::View;

struct Kernel {
  Ns start, end;
  std::string name;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees a null pointer in the generated code.
  auto operator<=>(const Kernel&) const = default;
};

enum class Order { apart, overlapping };

/// Kernels whose lengths and pauses span five powers of ten, in a file and in a list.
class Zoom : public ::testing::TestWithParam<Order> {
 protected:
  Zoom() {
    for (Ns now = 1'700'000'000'000'000'000; kernels.size() < 10'000;) {
      const Ns length = any_length();
      kernels.push_back({now, now + length, "k" + std::to_string(random() % 300)});
      now += any_length() + (GetParam() == Order::apart ? length : 0);
    }
    // Shuffled, the blocks overlap too.
    std::vector<Kernel> added = kernels;
    if (GetParam() == Order::overlapping) std::shuffle(added.begin(), added.end(), random);
    store::Writer writer(path);
    model::Builder builder(writer);
    Scene scene(builder);
    for (const Kernel& kernel : added) scene.kernel(kernel.name, kernel.start, kernel.end);
    builder.flush();
    writer.commit(builder.catalog());
    std::ranges::sort(kernels);
    shown = plain_of(store::open(path));
    row = row_of(*shown, RowKind::stream);
  }

  Ns any_length() { return static_cast<Ns>(random() % (random() % 200 == 0 ? 100'000 : 30)); }

  View any_view() {
    const Ns middle = kernels[random() % kernels.size()].start;
    const Ns half = 1 + static_cast<Ns>(random() % (Ns{4} << random() % 22));
    return {middle - half, middle + half, 1 + static_cast<int>(random() % 400)};
  }

  Kernel kernel_of(const Item& item) { return {item.start, item.end, shown->look(item.look).text}; }

  std::vector<std::tuple<Ns, Ns, Ns, std::int64_t, timeline::LookId>> pieces_in(
      const timeline::Timeline& of, const View& view) const {
    std::vector<Piece> pieces;
    of.pieces(row, 0, view, no_deadline, pieces);
    std::vector<std::tuple<Ns, Ns, Ns, std::int64_t, timeline::LookId>> all(pieces.size());
    std::ranges::transform(pieces, all.begin(), [](const Piece& piece) {
      return std::tuple(piece.start, piece.end, piece.busy, piece.count, piece.look);
    });
    return all;
  }

  void change_file(const std::string& sql) {
    store::Database(path, store::Database::Access::write).execute(sql);
  }

  std::mt19937_64 random{7};
  std::vector<Kernel> kernels;
  TemporaryFolder folder;
  std::string path = folder.write("a.kscope", "");
  Shown shown;
  timeline::RowId row = 0;
};

INSTANTIATE_TEST_SUITE_P(Kernels, Zoom, ::testing::Values(Order::apart, Order::overlapping));

TEST_P(Zoom, PiecesHoldEachVisibleEventAndNothingElse) {
  for (int round = 0; round < 80; ++round) {
    const View view = any_view();
    const Ns pixel = (view.end - view.start) / view.pixels + 1;
    std::vector<Piece> pieces;
    ASSERT_TRUE(shown->pieces(row, 0, view, no_deadline, pieces));
    ASSERT_TRUE(std::ranges::is_sorted(pieces, {}, &Piece::start));
    ASSERT_LE(std::ssize(pieces), 3 * view.pixels);
    std::int64_t visible = 0, near = 0, shown_count = 0;
    for (const Kernel& kernel : kernels) {
      near += kernel.end >= view.start - pixel && kernel.start <= view.end + pixel;
      if (kernel.end < view.start || kernel.start > view.end) continue;
      ++visible;
      auto piece = std::ranges::upper_bound(pieces, kernel.start, {}, &Piece::start);
      while (piece != pieces.begin() && std::prev(piece)->end < kernel.end) --piece;
      ASSERT_NE(piece, pieces.begin()) << "none holds the one at " << kernel.start;
    }
    for (const Piece& piece : pieces) shown_count += piece.count;
    EXPECT_GE(shown_count, visible);
    EXPECT_LE(shown_count, near);
  }
}

TEST_P(Zoom, APieceHasTheSumsAndTheLongestOfItsEvents) {
  if (GetParam() != Order::apart) return;
  std::erase_if(kernels, [](const Kernel& kernel) { return kernel.start == kernel.end; });
  for (int round = 0; round < 60; ++round) {
    const View view = any_view();
    for (const auto& [start, end, busy, count, look] : pieces_in(*shown, view)) {
      Ns sum = 0;
      const Kernel* longest = nullptr;
      for (auto kernel = std::ranges::lower_bound(kernels, start, {}, &Kernel::start);
           kernel != kernels.end() && kernel->end <= end; ++kernel) {
        sum += kernel->end - kernel->start;
        if (longest == nullptr || kernel->end - kernel->start > longest->end - longest->start)
          longest = &*kernel;
      }
      ASSERT_EQ(busy, sum);
      if (longest != nullptr) {
        ASSERT_EQ(shown->look(look).text, longest->name);
      }
      // Only what began left of the view can make a pixel's piece wider than two.
      ASSERT_TRUE(count == 1 || end - start <= 3 * ((view.end - view.start) / view.pixels + 1));
    }
  }
}

TEST_P(Zoom, SharesAreThoseOfTheUnion) {
  const Shown explained = timeline::explained_timeline(*shown);
  const auto busy_within = [&](Ns from, Ns to) {
    Ns busy = 0;
    for (const Kernel& kernel : kernels) {
      const Ns end = std::min(kernel.end, to);
      busy += std::max<Ns>(0, end - std::max(kernel.start, from));
      from = std::max(from, end);
    }
    return static_cast<double>(busy);
  };
  for (int round = 0; round < 60; ++round) {
    View view = any_view();
    const Ns pixel = (view.end - view.start) / view.pixels + 1;
    view.end = view.start + pixel * view.pixels;
    std::vector<float> shares;
    ASSERT_TRUE(
        explained->shares(row_of(*explained, RowKind::utilisation), view, no_deadline, shares));
    ASSERT_EQ(std::ssize(shares), view.pixels);
    // Time may be counted for the neighbouring pixel, and no further away.
    const int count = static_cast<int>(random() % view.pixels) + 1;
    const double sum = std::accumulate(shares.begin(), shares.begin() + count, 0.0);
    EXPECT_NEAR(sum,
                busy_within(view.start, view.start + count * pixel) / static_cast<double>(pixel),
                pixel == 1 ? 1e-3 : 0.75);
  }
}

TEST_P(Zoom, TheItemAtAPlaceIsTheLongestThere) {
  for (int round = 0; round < 150; ++round) {
    const View view = any_view();
    const model::Window window{view.end - (view.end - view.start) / view.pixels, view.end};
    Ns longest = -1;
    for (const Kernel& kernel : kernels) {
      if (kernel.start <= window.end && kernel.end >= window.start)
        longest = std::max(longest, kernel.end - kernel.start);
    }
    const std::optional<Item> item = shown->item_at(row, 0, window);
    ASSERT_EQ(item ? item->end - item->start : -1, longest);
    ASSERT_TRUE(!item || (std::ranges::binary_search(kernels, kernel_of(*item)) &&
                          item->start <= window.end && item->end >= window.start));
  }
}

TEST_P(Zoom, SteppingAndSearchingMeetEachEventOnceEitherWay) {
  const std::vector<Item> items = items_of(*shown, row);
  ASSERT_TRUE(std::ranges::is_sorted(items, {}, &Item::start));
  std::vector<Kernel> met(items.size());
  std::ranges::transform(items, met.begin(), [&](const Item& item) { return kernel_of(item); });
  std::ranges::sort(met);
  ASSERT_TRUE(met == kernels);
  for (std::size_t index = 1; index < items.size(); ++index) {
    ASSERT_TRUE(shown->neighbour(items[index], false) == items[index - 1]);
  }

  const std::vector<bool> wanted = shown->looks_matching("K29");
  std::vector<std::optional<Item>> matches{std::nullopt};
  for (const Item& item : items) {
    if (kernel_of(item).name.starts_with("k29")) matches.emplace_back(item);
  }
  matches.emplace_back();
  EXPECT_TRUE(shown->find(wanted, {.start = INT64_MIN}, true, no_progress) == matches[1]);
  for (std::size_t index = 1; index + 1 < matches.size(); ++index) {
    ASSERT_TRUE(shown->find(wanted, *matches[index], true, no_progress) == matches[index + 1]);
    ASSERT_TRUE(shown->find(wanted, *matches[index], false, no_progress) == matches[index - 1]);
  }
}

TEST_P(Zoom, FindsTheLongestOfAName) {
  for (int round = 0; round < 40; ++round) {
    const View view = any_view();
    const std::string name = "k" + std::to_string(round);
    Ns longest = -1;
    for (const Kernel& kernel : kernels) {
      if (kernel.name == name && kernel.start >= view.start && kernel.start < view.end)
        longest = std::max(longest, kernel.end - kernel.start);
    }
    const auto item = shown->longest_named(name, {view.start, view.end}, no_progress);
    ASSERT_EQ(item ? item->end - item->start : -1, longest);
  }
}

TEST_P(Zoom, APassedDeadlineGivesACoarseAnswerWithoutReading) {
  const Shown fresh = plain_of(store::open(path));
  const View view = whole_run(*fresh, 1'000'000);
  std::vector<Piece> pieces;
  EXPECT_FALSE(fresh->pieces(row, 0, view, timeline::Deadline::min(), pieces));
  std::int64_t count = 0;
  for (const Piece& piece : pieces) count += piece.count;
  EXPECT_EQ(count, std::ssize(kernels));
  EXPECT_TRUE(fresh->pieces(row, 0, view, no_deadline, pieces));
  EXPECT_TRUE(fresh->pieces(row, 0, view, timeline::Deadline::min(), pieces));
}

TEST_P(Zoom, StoredLevelsSpareTheScanAndLostOnesAreRebuilt) {
  const auto scanned_blocks = [&] {
    int count = 0;
    const Shown opened = timeline::plain_timeline(
        std::make_shared<model::Recording>(store::open(path)), [&](double) { ++count; });
    for (const int pixels : {3, 100, 5000}) {
      const View view = whole_run(*opened, pixels);
      EXPECT_TRUE(pieces_in(*opened, view) == pieces_in(*shown, view));
    }
    return count;
  };
  EXPECT_EQ(scanned_blocks(), 0);
  change_file("DELETE FROM _zoom1_parts WHERE first_row = 1");
  EXPECT_EQ(scanned_blocks(), 1);
  change_file("DROP TABLE _zoom1_parts");
  EXPECT_EQ(scanned_blocks(), 3);
}

TEST_P(Zoom, DamagedLevelsAreNamedAsSuch) {
  for (const char* table : {"_zoom1_groups", "_zoom1_parts"}) {
    change_file(fmt::format("UPDATE {} SET packed = substr(packed, 1, 20)", table));
    EXPECT_THAT([&] { pieces_in(*plain_of(store::open(path)), whole_run(*shown, 5000)); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr("damaged")));
  }
}

TEST_P(Zoom, AnswersWhileAnotherThreadExplains) {
  const Shown fresh = plain_of(store::open(path));
  auto explaining = std::async(std::launch::async, [&] {
    for (int round = 0; round < 5; ++round) {
      EXPECT_EQ(timeline::explained_timeline(*fresh)->summary()->totals.kernels, 10'000);
    }
  });
  for (int round = 0; round < 100; ++round) {
    const View view = any_view();
    EXPECT_TRUE(pieces_in(*fresh, view) == pieces_in(*shown, view));
  }
  explaining.get();
}

TEST(Pieces, OneLongKernelAmongShortOnesShowsAtEveryZoom) {
  constexpr Ns place = 123'457 * us;
  const Shown shown = plain_of(recording_of([](Scene& scene) {
    for (Ns start = 0; start < 200 * ms; start += us) {
      scene.kernel(start == place ? "long" : "short", start, start + (start == place ? 900 : 500));
    }
  }));
  for (Ns half = 100; half < 1000'000 * ms; half *= 3) {
    std::vector<Piece> pieces;
    shown->pieces(row_of(*shown, RowKind::stream), 0, {place - half, place + half, 1920},
                  no_deadline, pieces);
    EXPECT_EQ(
        std::ranges::count_if(
            pieces, [&](const Piece& piece) { return shown->look(piece.look).text == "long"; }),
        1);
  }
}

TEST(Ranges, LieBelowAllThatEncloseThemAndNeverOnEachOther) {
  std::mt19937 random(3);
  std::multiset<std::pair<Ns, Ns>> ranges;
  const Shown shown = plain_of(recording_of([&](Scene& scene) {
    for (Ns start = 0; start < 20'000; start += 1 + static_cast<Ns>(random() % 40)) {
      const Ns end = start + static_cast<Ns>(random() % (1U << random() % 10));
      scene.range("r", start, end, model::flag::start_end);
      ranges.emplace(start, end);
    }
  }));
  std::vector<Item> all;
  for (int level = 0; level < shown->rows().front().levels; ++level) {
    std::ranges::copy(items_of(*shown, 0, level), std::back_inserter(all));
  }
  ASSERT_EQ(all.size(), ranges.size());
  for (const Item& item : all) {
    ASSERT_TRUE(ranges.contains({item.start, item.end}));
    for (const Item& other : all) {
      if (other.start >= item.start || other.end <= item.start) continue;
      ASSERT_TRUE(other.end >= item.end ? other.level < item.level : other.level != item.level);
    }
  }
}

TEST(Ranges, ShareTheLastLevelWhenVeryDeep) {
  const Shown shown = timeline::explained_timeline(*plain_of(recording_of([](Scene& scene) {
    for (Ns depth = 0; depth < 1000; ++depth) scene.range("down", depth, 5000 - depth);
  })));
  ASSERT_EQ(shown->rows().front().levels, 128);
  EXPECT_EQ(items_of(*shown, 0, 127).size(), 1000 - 127);
}

TEST(FormatOne, OpensWhole) {
  const TemporaryFolder folder;
  const std::string path = folder.file("old.kscope");
  std::filesystem::copy_file(source_file("tests/fixtures/format-1.kscope"), path);
  store::Database file(path, store::Database::Access::write);
  ASSERT_EQ(file.integer("PRAGMA user_version"), 1);

  std::multiset<std::string> by_sql, read;
  const std::string unplaced = "SELECT start_ns, end_ns, name, 0 FROM ";
  store::Statement query(
      file,
      "SELECT start_ns, end_ns, name, ifnull(line, 0) FROM calls UNION ALL "
      "SELECT time_ns, time_ns, clock, ifnull(line, 0) FROM clock_reads UNION ALL "
      "SELECT time_ns, time_ns, name, 0 FROM marks UNION ALL " +
          unplaced + "kernels UNION ALL " + unplaced + "copies UNION ALL " + unplaced +
          "memsets UNION ALL " + unplaced + "ranges UNION ALL " + unplaced + "overheads");
  while (query.step()) {
    by_sql.insert(fmt::format("{} {} {} {}", query.integer(0), query.integer(1), query.text(2),
                              query.integer(3)));
  }
  const Shown shown = timeline::explained_timeline(*plain_of(store::open(path)));
  const model::Catalog& catalog = shown->recording().catalog();
  model::EventStream events(shown->recording(), [](const model::Track&) { return true; });
  while (const model::Event* event = events.next()) {
    read.insert(fmt::format("{} {} {} {}", event->start, event->end, catalog.full_name(*event),
                            catalog.sites[catalog.label(*event).site].line));
  }
  EXPECT_EQ(read, by_sql);
  EXPECT_EQ(std::ssize(read), file.integer("SELECT count(*) FROM _events"));

  std::int64_t drawn = 0;
  for (const timeline::Group& group : shown->groups()) drawn += group.depth == 0 ? group.events : 0;
  EXPECT_EQ(drawn, std::ssize(read) - file.integer("SELECT count(*) FROM clock_reads"));
  EXPECT_EQ(shown->summary()->totals.kernel_time,
            file.integer("SELECT sum(duration_ns) FROM kernels"));
  EXPECT_FALSE(shown->summary()->timers.empty());
}

}  // namespace
}  // namespace kernscope::testing
