#include "model/builder.hpp"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <map>
#include <tuple>
#include <type_traits>

#include "model/names.hpp"
#include "support/text.hpp"

namespace kernscope::model {
namespace {

// With many tracks, blocks are cut short to keep this many events in memory at most.
constexpr std::size_t max_pending_events = 64 * max_block_events;

// An importer hashes a label and a track for every event. Here no product waits for another.
struct ByteHash {
  template <typename Plain>
  std::size_t operator()(const Plain& plain) const {
    static_assert(std::has_unique_object_representations_v<Plain>, "padding would be hashed");
    std::array<std::uint64_t, (sizeof plain + 7) / 8> words{};
    std::memcpy(words.data(), &plain, sizeof plain);
    std::uint64_t sum = 0, factor = odd_factor;
#pragma GCC unroll 16
    for (const std::uint64_t word : words) sum += folded_product(word, factor *= odd_factor);
    return folded_product(sum, odd_factor);
  }

  static constexpr std::uint64_t odd_factor = 0x9e37'79b9'7f4a'7c15;

  static std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
    const __uint128_t product = __uint128_t{a} * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
};

struct TrackHash {
  std::size_t operator()(const Track& track) const {
    return ByteHash()(std::array<std::int64_t, 6>{static_cast<int>(track.lane), track.process,
                                                  track.thread, track.device, track.context,
                                                  track.stream});
  }
};

// Finds the rows of a table by their contents, and holds no second copy of any.
template <typename Row, typename Key, typename Hash>
class RowIndex {
 public:
  explicit RowIndex(std::vector<Row>& rows) : rows_(rows), ids_(0, {{&rows}}, {{&rows}}) {
    for (std::uint32_t id = 0; id < rows.size(); ++id) ids_.insert(id);
  }

  /// `make` gives the row for a key that has none. It may be that of another key.
  std::uint32_t find_or_add(Key key, auto&& make) {
    if (const auto known = ids_.find(key); known != ids_.end()) return *known;
    rows_.push_back(make());
    const auto [entry, added] = ids_.insert(static_cast<std::uint32_t>(rows_.size() - 1));
    if (!added) rows_.pop_back();
    return *entry;
  }

 private:
  struct ByKey {
    using is_transparent = void;
    const std::vector<Row>* rows;

    Key key(std::uint32_t id) const { return (*rows)[id]; }
    static Key key(Key given) { return given; }
  };
  struct KeyHash : ByKey {
    std::size_t operator()(const auto& entry) const { return Hash()(this->key(entry)); }
  };
  struct KeyEqual : ByKey {
    bool operator()(const auto& a, const auto& b) const { return this->key(a) == this->key(b); }
  };

  std::vector<Row>& rows_;
  tsl::robin_set<std::uint32_t, KeyHash, KeyEqual, std::allocator<std::uint32_t>, true> ids_;
};

template <typename Index, typename Key, typename Row>
std::size_t find_or_add(Index& index, const Key& key, std::vector<Row>& rows, const Row& row) {
  const auto [entry, added] = index.try_emplace(key, static_cast<std::uint32_t>(rows.size()));
  if (added) rows.push_back(row);
  return entry->second;
}

std::string transfer_name(const Label& label) {
  std::string name = label.kind == Kind::copy ? "memcpy" : "memset";
  const std::string_view direction = name_of(label.direction);
  return direction.empty() ? name : name.append(" ").append(direction);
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

  explicit Indexes(Catalog& catalog) : strings(catalog.strings), labels(catalog.labels) {}

  // Most names have one label, which is found without the cache miss of a large hash table.
  LabelId find_or_add(const Label& label, Catalog& catalog) {
    if (label.name < catalog.strings.size()) {
      first_labels.resize(catalog.strings.size(), no_label);
      LabelId& first = first_labels[label.name];
      if (first == no_label) {
        first = static_cast<LabelId>(catalog.labels.size());
        catalog.labels.push_back(label);
      }
      if (catalog.labels[first] == label) return first;
    }
    return labels.find_or_add(label, [&] { return label; });
  }

  static constexpr LabelId no_label = UINT32_MAX;

  RowIndex<std::string, std::string_view, std::hash<std::string_view>> strings;
  std::vector<LabelId> first_labels;               // By name.
  RowIndex<Label, const Label&, ByteHash> labels;  // All others.
  // Most events are like a recent one, and comparing costs less than hashing.
  std::array<LabelId, 256> recent_labels{};  // By name and site.
  std::array<TrackId, 16> recent_tracks{};   // By lane.
  std::map<std::pair<Kind, Direction>, StringId> transfer_names;
  tsl::robin_map<Site, SiteId, ByteHash> sites{{Site{}, 0}};
  tsl::robin_map<Track, TrackId, TrackHash> tracks;
  std::map<Key, std::uint32_t> threads, contexts, streams;
};

Builder::Builder(BlockSink& sink) : sink_(sink), indexes_(std::make_unique<Indexes>(catalog_)) {}

Builder::~Builder() = default;

StringId Builder::string(std::string_view text) {
  return indexes_->strings.find_or_add(text, [&] { return valid_utf8(text); });
}

LabelId Builder::label(Label label) {
  if (label.kind == Kind::copy || label.kind == Kind::memset) {
    StringId& name = indexes_->transfer_names[{label.kind, label.direction}];
    if (name == 0) name = string(transfer_name(label));
    label.name = name;
  }
  auto& recent_labels = indexes_->recent_labels;
  LabelId& recent = recent_labels[(label.name + 37 * label.site) % recent_labels.size()];
  if (recent < catalog_.labels.size() && catalog_.labels[recent] == label) return recent;
  return recent = indexes_->find_or_add(label, catalog_);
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
  auto& recent_tracks = indexes_->recent_tracks;
  TrackId& recent = recent_tracks[static_cast<std::size_t>(track.lane) % recent_tracks.size()];
  if (recent < pending_.size() && catalog_.tracks[recent] == track) return recent;
  const std::size_t id = find_or_add(indexes_->tracks, track, catalog_.tracks, track);
  if (id == pending_.size()) pending_.emplace_back();
  return recent = static_cast<TrackId>(id);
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
  if (events.size() == max_block_events / 16) events.reserve(max_block_events);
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
  const auto inlined_order = [](const Event& a, const Event& b) { return earlier(a, b); };
  if (!std::is_sorted(events.begin(), events.end(), inlined_order)) {
    std::stable_sort(events.begin(), events.end(), inlined_order);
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
