#include "store/consistency.hpp"

#include <set>
#include <tuple>

#include "model/limits.hpp"
#include "model/names.hpp"

namespace kernscope::store {
namespace {

template <typename Value>
void check_between(Value value, Value least, Value most) {
  check(least <= value && value <= most);
}

template <typename Named>
void check_named(Named value) {
  check(value == Named::unspecified || !name_of(value).empty());
}

void check_process(const model::Catalog& catalog, model::ProcessId id) {
  check(id >= 0 && id < std::ssize(catalog.processes));
}

void check_device(const model::Catalog& catalog, model::DeviceId id) {
  check(id >= model::unknown && id < std::ssize(catalog.devices));
}

void check_labels(const model::Catalog& catalog) {
  check(!catalog.strings.empty() && !catalog.sites.empty() && catalog.sites[0] == model::Site{});
  for (const model::Site& site : catalog.sites) {
    check(site.file < catalog.strings.size() && site.function < catalog.strings.size());
    // A caller is added before its callee, so a chain of callers always ends.
    check(site.caller == 0 || site.caller < &site - catalog.sites.data());
  }
  for (const model::Label& label : catalog.labels) {
    check(model::runs_on_gpu(label.kind) || lane_of(label.kind) != model::Lane::stream);
    check(label.name < catalog.strings.size() && label.domain < catalog.strings.size());
    check(label.site < catalog.sites.size());
    check_named(label.direction);
    check_named(label.source);
    check_named(label.target);
    check_device(catalog, label.source_device);
    check_device(catalog, label.target_device);
  }
}

void check_tracks(const model::Catalog& catalog) {
  std::set<std::tuple<model::Lane, model::ProcessId, std::int64_t>> of_threads;
  for (const model::Track& track : catalog.tracks) {
    check_between(track.lane, model::Lane::stream, model::Lane::memory);
    check_process(catalog, track.process);
    check_device(catalog, track.device);
    check(track.lane != model::Lane::stream || track.device != model::unknown);
    // A thread has one row for each of these lanes.
    if (track.lane < model::Lane::calls || track.lane > model::Lane::overhead) continue;
    check(of_threads.emplace(track.lane, track.process, track.thread).second);
  }
}

void check_places(const model::Catalog& catalog) {
  for (const model::Process& process : catalog.processes) {
    check_between<model::Ns>(process.call_cost, 0, model::least_unix_time);
    check_between<model::Ns>(process.range_cost, 0, model::least_unix_time);
  }
  for (const model::Thread& thread : catalog.threads) check_process(catalog, thread.process);
  for (const model::Stream& stream : catalog.streams) {
    check_process(catalog, stream.process);
    check_between(stream.kind, model::StreamKind::unspecified, model::StreamKind::legacy);
  }
  for (const model::Context& context : catalog.contexts) {
    check_process(catalog, context.process);
    check_device(catalog, context.device);
  }
}

void check_run(const model::Catalog& catalog) {
  check(catalog.run.start <= catalog.run.end);
  check_between<std::int64_t>(catalog.run.dropped, 0, model::max_total);
  model::TotalsGuard::check_span(catalog);
  for (const model::JobEntry& entry : catalog.job) {
    check(entry.size >= 0 && entry.rank >= model::unknown);
  }
  model::Ns reached = INT64_MIN;
  for (const model::Window& window : catalog.windows) {
    check_between(model::checked_time(window.start), reached, model::checked_time(window.end));
    reached = window.end;
  }
}

}  // namespace

void fail_as_inconsistent() {
  fail("the file is damaged: its tables contradict each other");
}

void check_catalog(const model::Catalog& catalog) {
  check_labels(catalog);
  check_tracks(catalog);
  check_places(catalog);
  check_run(catalog);
}

void check_blocks(const model::Catalog& catalog, const std::vector<model::Block>& blocks,
                  std::int64_t last_row) {
  std::int64_t next_row = 1;
  for (const model::Block& block : blocks) {
    check(block.first_row == next_row && block.track < catalog.tracks.size());
    check_between(block.first_start, catalog.run.start, block.last_end);
    check(block.last_end <= catalog.run.end);
    check_between<std::int64_t>(block.count, 1, model::max_block_events);
    next_row += block.count;
  }
  check(next_row == last_row + 1);
}

}  // namespace kernscope::store
