#include "model/builder.hpp"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <tuple>
#include <type_traits>

#include "model/names.hpp"
#include "support/text.hpp"

namespace kernscope::model {
namespace {

// With many tracks, blocks are cut short to keep this many events in memory at most.
constexpr std::size_t max_pending_events = 64 * max_block_events;

struct ByteHash {
  template <typename Plain>
  std::size_t operator()(const Plain& plain) const {
    static_assert(std::has_unique_object_representations_v<Plain>, "padding would be hashed");
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&plain), sizeof plain});
  }
};

struct TrackHash {
  std::size_t operator()(const Track& track) const {
    return ByteHash()(std::array<std::int64_t, 6>{static_cast<int>(track.lane), track.process,
                                                  track.thread, track.device, track.context,
                                                  track.stream});
  }
};

// Hashes and compares ids by their text, so that the index holds no second copy of any string.
struct ByText {
  using is_transparent = void;
  const std::vector<std::string>* strings;

  std::string_view text(StringId id) const { return (*strings)[id]; }
  static std::string_view text(std::string_view view) { return view; }
};
struct TextHash : ByText {
  std::size_t operator()(const auto& key) const { return std::hash<std::string_view>()(text(key)); }
};
struct TextEqual : ByText {
  bool operator()(const auto& a, const auto& b) const { return text(a) == text(b); }
};

template <typename Index, typename Key, typename Row>
std::size_t find_or_add(Index& index, const Key& key, std::vector<Row>& rows, const Row& row) {
  const auto [entry, added] = index.try_emplace(key, static_cast<std::uint32_t>(rows.size()));
  if (added) rows.push_back(row);
  return entry->second;
}

// Where the final number of a name begins. It excludes leading zeros, and fits 64 bits, so that
// printing it gives the name back.
std::size_t final_number_position(std::string_view name) {
  constexpr std::size_t max_digits = 18;
  std::size_t position = name.find_last_not_of("0123456789") + 1;
  if (name.size() - position > max_digits) return name.size();
  while (position + 1 < name.size() && name[position] == '0') ++position;
  return position;
}

}  // namespace

struct Builder::Indexes {
  using Key = std::tuple<ProcessId, std::int64_t, std::int32_t>;

  explicit Indexes(ByText by_text) : strings(0, TextHash{by_text}, TextEqual{by_text}) {}

  tsl::robin_set<StringId, TextHash, TextEqual, std::allocator<StringId>, true> strings;
  tsl::robin_map<Site, SiteId, ByteHash> sites{{Site{}, 0}};
  tsl::robin_map<Label, LabelId, ByteHash> labels;
  tsl::robin_map<Track, TrackId, TrackHash> tracks;
  std::map<Key, std::uint32_t> threads, contexts, streams;
};

Builder::Builder(BlockSink& sink)
    : sink_(sink), indexes_(std::make_unique<Indexes>(ByText{&catalog_.strings})) {
  indexes_->strings.insert(0);
}

Builder::~Builder() = default;

StringId Builder::string(std::string_view text) {
  auto& index = indexes_->strings;
  if (const auto known = index.find(text); known != index.end()) return *known;
  catalog_.strings.push_back(valid_utf8(text));
  const auto [entry, added] = index.insert(static_cast<StringId>(catalog_.strings.size() - 1));
  if (!added) catalog_.strings.pop_back();
  return *entry;
}

LabelId Builder::label(Label label) {
  const bool named_here = label.kind == Kind::copy || label.kind == Kind::memset;
  if (named_here) label.name = 0;
  const std::size_t known = catalog_.labels.size();
  const std::size_t id = find_or_add(indexes_->labels, label, catalog_.labels, label);
  if (named_here && id == known) {
    std::string name = label.kind == Kind::copy ? "memcpy" : "memset";
    if (const std::string_view direction = name_of(label.direction); !direction.empty()) {
      name.append(" ").append(direction);
    }
    catalog_.labels[id].name = string(name);
  }
  return static_cast<LabelId>(id);
}

void Builder::name_range(Event& event, Label label, std::string_view name) {
  const std::size_t position = final_number_position(name);
  if (position < name.size()) {
    std::from_chars(name.data() + position, name.data() + name.size(), event.extra);
    label.flags |= flag::numbered;
  }
  label.name = string(name.substr(0, position));
  event.label = this->label(label);
}

SiteId Builder::site(const Site& site) {
  return static_cast<SiteId>(find_or_add(indexes_->sites, site, catalog_.sites, site));
}

TrackId Builder::track(const Track& track) {
  const std::size_t id = find_or_add(indexes_->tracks, track, catalog_.tracks, track);
  if (id == pending_.size()) pending_.emplace_back();
  return static_cast<TrackId>(id);
}

ProcessId Builder::add_process(Process process) {
  process.name = valid_utf8(process.name);
  catalog_.processes.push_back(std::move(process));
  return static_cast<ProcessId>(catalog_.processes.size() - 1);
}

DeviceId Builder::add_device(Device device) {
  std::vector<Device>& devices = catalog_.devices;
  bool number_taken = false;
  std::int64_t next_number = 0;
  for (const Device& known : devices) {
    if (!device.uuid.empty() && known.uuid == device.uuid) {
      return static_cast<DeviceId>(&known - devices.data());
    }
    number_taken |= known.number == device.number;
    next_number = std::max(next_number, std::int64_t{known.number} + 1);
  }
  if (number_taken) device.number = static_cast<std::int32_t>(next_number);
  device.name = valid_utf8(device.name);
  devices.push_back(std::move(device));
  return static_cast<DeviceId>(devices.size() - 1);
}

void Builder::name_thread(ProcessId process, std::int64_t thread, std::string_view name) {
  const std::size_t row = find_or_add(indexes_->threads, Indexes::Key{process, thread, 0},
                                      catalog_.threads, Thread{process, thread});
  catalog_.threads[row].name = valid_utf8(name);
}

Context& Builder::context(ProcessId process, std::int32_t context) {
  const std::size_t row = find_or_add(indexes_->contexts, Indexes::Key{process, context, 0},
                                      catalog_.contexts, Context{process, context});
  return catalog_.contexts[row];
}

Stream& Builder::stream(ProcessId process, std::int32_t context, std::int32_t stream) {
  const std::size_t row = find_or_add(indexes_->streams, Indexes::Key{process, context, stream},
                                      catalog_.streams, Stream{process, context, stream});
  return catalog_.streams[row];
}

void Builder::add(const Event& event) {
  std::vector<Event>& events = pending_[event.track];
  events.push_back(event);
  ++pending_count_;
  if (events.size() == max_block_events) flush_track(events);
  if (pending_count_ == max_pending_events) flush();
}

void Builder::flush() {
  for (std::vector<Event>& events : pending_) {
    if (!events.empty()) flush_track(events);
  }
}

void Builder::flush_track(std::vector<Event>& events) {
  if (!std::is_sorted(events.begin(), events.end(), earlier)) {
    std::stable_sort(events.begin(), events.end(), earlier);
  }
  const Block block = describe_block(events, 0);
  Run& run = catalog_.run;
  const bool has_span = has_events_ || run.start < run.end;
  run.start = has_span ? std::min(run.start, block.first_start) : block.first_start;
  run.end = has_span ? std::max(run.end, block.last_end) : block.last_end;
  has_events_ = true;

  sink_.append(catalog_, events);
  pending_count_ -= events.size();
  // A track that has gone quiet must not keep a block's worth of memory.
  std::vector<Event>().swap(events);
}

}  // namespace kernscope::model
