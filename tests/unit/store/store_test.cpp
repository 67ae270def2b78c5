#include "store/store.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <filesystem>
#include <random>

#include "model/scratch.hpp"
#include "store/sqlite.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "testing/files.hpp"

namespace kernscope {
namespace {

using model::Event;
using model::Kind;
using model::Lane;

std::vector<Event> all_events(const model::Recording& recording) {
  std::vector<Event> events;
  model::EventStream stream(recording, [](const model::Track&) { return true; });
  while (const Event* event = stream.next()) events.push_back(*event);
  return events;
}

// Events with distinct starts on many tracks, in no order. It returns them in time order.
std::vector<Event> add_random_events(model::Builder& builder, unsigned seed, int count,
                                     int tracks) {
  std::mt19937_64 random(seed);
  const model::ProcessId process = builder.add_process({7, "app"});
  const model::LabelId label =
      builder.label({.kind = Kind::call, .name = builder.string("cudaFree")});
  std::vector<Event> events;
  for (model::Ns start = 1'700'000'000'000'000'000; std::ssize(events) < count;) {
    start += 1 + static_cast<model::Ns>(random() % 5000);
    const auto any = [&] { return random() % 4 == 0 ? 0 : static_cast<std::int64_t>(random()); };
    const auto thread = static_cast<std::int64_t>(random() % tracks);
    events.push_back({start, start + static_cast<model::Ns>(random() % 1'000'000), any(), any(),
                      any(), label, builder.track({Lane::calls, process, thread})});
  }
  std::vector<Event> shuffled = events;
  std::shuffle(shuffled.begin(), shuffled.end(), random);
  for (const Event& event : shuffled) builder.add(event);
  return events;
}

class Store : public ::testing::Test {
 protected:
  void commit() {
    builder.flush();
    writer.commit(builder.catalog());
  }

  void expect_refusal_after(const std::string& sql, const std::string& message) {
    const std::string copy = folder.file("copy");
    std::filesystem::copy_file(path, copy, std::filesystem::copy_options::overwrite_existing);
    store::Database(copy, store::Database::Access::write).execute(sql);
    EXPECT_THAT([&] { all_events(store::open(copy)); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr(message)))
        << sql;
  }

  testing::TemporaryFolder folder;
  std::string path = folder.write("a.kscope", "");
  store::Writer writer{path};
  model::Builder builder{writer};
};

TEST_F(Store, GivesBackEveryEventInTimeOrder) {
  const std::vector<Event> events = add_random_events(builder, 1, 30000, 3);
  commit();
  const model::Recording recording = store::open(path);
  EXPECT_TRUE(all_events(recording) == events);
  EXPECT_EQ(recording.catalog().run.start, events.front().start);
}

TEST(Scratch, GivesBackEveryEventInTimeOrder) {
  for (const int tracks : {1, 7, 500}) {
    std::vector<Event> events;
    const model::Recording recording = model::scratch_recording([&](model::Builder& builder) {
      events = add_random_events(builder, tracks, 20000, tracks);
    });
    EXPECT_TRUE(all_events(recording) == events) << tracks;
  }
}

TEST_F(Store, KeepsTheWholeCatalogAndItsLaterChanges) {
  model::Catalog& catalog = builder.catalog();
  catalog.run = {"kernscope", "./app", "node", "exit code 0", 1, 2, 3, 4, true, true, 5, 6};
  builder.add_process({7, "app", 3, "13.0.1", "lean"});
  builder.add_device(
      {2, "GPU", "uuid", 132, 9, 0, 80LL << 30, 3'000'000'000'000, 2048, 32, 65536, 1});
  builder.name_thread(0, 11, "first name");
  builder.context(0, 1) = {0, 1, 0, 7};
  builder.stream(0, 1, 13) = {0, 1, 13, model::StreamKind::non_blocking, -1, "copy"};
  builder.label({Kind::kernel,
                 builder.string("k"),
                 1,
                 2,
                 3,
                 4,
                 5,
                 6,
                 7,
                 8,
                 9,
                 model::Direction::peer_to_peer,
                 model::Memory::pinned,
                 model::Memory::array,
                 0,
                 0,
                 10,
                 11,
                 12,
                 1});
  catalog.windows = {{1, 2}, {3, 4}};
  commit();
  builder.name_thread(0, 11, "second name");
  catalog.windows = {{1, 3}};
  catalog.set_notice({"id", "text", true});
  commit();

  const auto parts = [](const model::Catalog& c) {
    return std::tie(c.run, c.strings, c.labels, c.processes, c.threads, c.devices, c.contexts,
                    c.streams, c.windows, c.notices);
  };
  EXPECT_TRUE(parts(store::open(path).catalog()) == parts(catalog));
}

TEST_F(Store, NumberedNamesShareALabelAndComeBackWhole) {
  const std::vector<std::string> names = {
      "step#11", "step#12", "x007", "0", "00", "v1.50", "id 99999999999999999999", ""};
  const model::TrackId track = builder.track({Lane::ranges, builder.add_process({}), 1});
  model::Ns time = 0;
  for (const std::string& name : names) {
    ++time;
    Event event{
        .start = time, .end = time, .value = std::bit_cast<std::int64_t>(2.0), .track = track};
    builder.name_range(event, {.kind = Kind::range, .flags = model::flag::real_payload}, name);
    builder.add(event);
  }
  commit();
  const model::Recording recording = store::open(path);
  const std::vector<Event> events = all_events(recording);
  store::Database database(path, store::Database::Access::write);
  store::Statement view(database, "SELECT name, payload FROM ranges ORDER BY start_ns");
  for (std::size_t index = 0; index < names.size(); ++index) {
    EXPECT_EQ(recording.catalog().full_name(events.at(index)), names[index]);
    EXPECT_EQ(std::bit_cast<double>(events[index].value), 2.0);
    ASSERT_TRUE(view.step());
    EXPECT_EQ(view.text(0), names[index]);
    EXPECT_EQ(view.text(1), "2.0");
  }
  EXPECT_EQ(events[0].label, events[1].label);
}

TEST_F(Store, AReaderDelaysACommitAndLosesNothing) {
  commit();
  {
    store::Database reader(path, store::Database::Access::read);
    reader.execute("BEGIN; SELECT * FROM _run");
    add_random_events(builder, 2, 100000, 1);
    builder.flush();
    writer.commit_if_free(builder.catalog());
    EXPECT_EQ(reader.integer("SELECT count(*) FROM _events"), 0);
  }
  commit();
  EXPECT_EQ(all_events(store::open(path)).size(), 100000);
}

TEST_F(Store, RefusesWhatItCannotReadRightly) {
  add_random_events(builder, 3, 100, 2);
  commit();
  expect_refusal_after("PRAGMA user_version = 99", "format 99");
  expect_refusal_after("PRAGMA application_id = 0", "not a kernscope recording");
  for (const char* damage :
       {"DELETE FROM _events WHERE rowid = 50", "UPDATE _events SET label = 9",
        "UPDATE _events SET duration = -1", "UPDATE _blocks SET track = 9",
        "DELETE FROM _processes", "UPDATE _labels SET name = 99", "UPDATE _labels SET kind = 1",
        "DELETE FROM _run", "DELETE FROM _blocks WHERE id = 1",
        "UPDATE _blocks SET first_start = -9000000000000000000"}) {
    expect_refusal_after(damage, "damaged");
  }
}

TEST(Text, IsMadeSafeForATerminal) {
  EXPECT_EQ(printable("a\x1b[31m\n\xc2\x9b\u202Eé\xff"), "a\\x1b[31m\\x0a\\x9b\\u202eé\uFFFD");
}

TEST(Text, DemanglesOnlyMangledNamesOfAnyLength) {
  EXPECT_EQ(demangled("_Z4axpyPfi"), "axpy(float*, int)");
  EXPECT_EQ(demangled("f"), "f");
  const std::string long_name(3000, 'k');
  EXPECT_EQ(demangled("_Z3000" + long_name + "v"), long_name + "()");
}

}  // namespace
}  // namespace kernscope
