// A program can scribble over its spool. Whatever it writes there, the recording must still open.
#include <cstddef>

#include "record/process_reader.hpp"
#include "spool/memory_record.hpp"
#include "targets/targets.hpp"

namespace kernscope::fuzz {
namespace {

using spool::Type;

// An input is the process's header, the head of a thread's chunk, control records, and then the
// thread's records.
constexpr std::size_t header_bytes =
    offsetof(spool::ProcessHeader, last_sequence) + sizeof(spool::ProcessHeader::last_sequence);
constexpr std::size_t chunk_head_bytes = offsetof(spool::Chunk, records), control_bytes = 256;
constexpr std::int64_t run_ns = 1'000'000;

struct File {
  spool::ProcessHeader header;
  spool::Chunk chunks[spool::chunks_per_segment];
};

std::string spool_of(std::string_view input) {
  const auto file = std::make_unique<File>();
  const auto fill = [&](void* place, std::size_t most) {
    const std::size_t size = input.copy(static_cast<char*>(place), most);
    input.remove_prefix(size);
    return static_cast<std::uint32_t>(size);
  };
  spool::Chunk &control = file->chunks[0], &thread = file->chunks[1];
  fill(&file->header, header_bytes);
  fill(&thread, chunk_head_bytes);
  control.used = fill(control.records, control_bytes);
  thread.used += fill(thread.records, sizeof thread.records);
  // The last lies beyond the file, and matters only if the header's count is wrong.
  for (const std::size_t index : {std::size_t{0}, std::size_t{1}, std::size(file->chunks)}) {
    file->header.chunk_states[index] = spool::ChunkState::taken;
  }
  return scratch_file("spool", {reinterpret_cast<const char*>(file.get()), sizeof(File)});
}

void collect(const std::string& spool_path, const std::string& path) {
  record::Destination destination(path, {}, nullptr);
  destination.clock.add({0, 0});
  destination.clock.add({2 * run_ns, run_ns});
  destination.now = run_ns;
  record::ProcessReader reader(spool_path, destination);
  std::vector<record::SwitchChange> changes;
  reader.take_thread_records(true);
  reader.take_control_records();
  reader.decode_control_records(changes);
  reader.decode_thread_records();
  record::Tally tally;
  reader.finish(tally);
  destination.sites.settle(true);
  destination.builder.flush();
  model::Catalog& catalog = destination.builder.catalog();
  catalog.run.dropped = tally.dropped;
  add_notices(tally, {}, catalog);
  destination.file.commit(catalog);
}

bool accepts_spool(std::string_view input) {
  const std::string path = scratch_file("collected", "");
  collect(spool_of(input), path);
  model::Recording recording = store::open(path);
  const bool has_events = !recording.blocks().empty();
  use_in_every_way(std::move(recording));
  return has_events;
}

template <typename Record>
std::string record_of(Type type, spool::Slot name, const Record& fields, std::string text = "") {
  text.resize((text.size() + 7) / 8 * 8);
  const auto words = static_cast<std::uint16_t>((sizeof fields + text.size()) / 8);
  return bytes_of(spool::Head{type, 0, words, name}) +
         bytes_of(fields).substr(sizeof(spool::Head)) + text;
}

std::string text_record(spool::Slot slot, const std::string& text) {
  return record_of(Type::text, slot, spool::Text{{}, text.size()}, text);
}

std::string heads() {
  const auto file = std::make_unique<File>();
  file->header.pid = 100;
  file->header.chunk_count = spool::chunks_per_segment;
  file->header.last_sequence = file->chunks[1].sequence = file->chunks[1].writer = 1;
  return std::string(reinterpret_cast<const char*>(&file->header), header_bytes) +
         std::string(reinterpret_cast<const char*>(&file->chunks[1]), chunk_head_bytes);
}

std::string control_records() {
  const std::string records = text_record(1, "GPU") +
                              record_of(Type::cupti_clock, 0, spool::CuptiClock{{}, {2, 1}}) +
                              record_of(Type::device, 1, spool::Device{.multiprocessors = 8}) +
                              record_of(Type::context, 0, spool::Context{{}, 1, 0, 7}) +
                              record_of(Type::stream, 0, spool::Stream{{}, 1, 7, 3}) +
                              record_of(Type::thread_name, 1, spool::ThreadName{});
  return records + text_record(2, std::string(control_bytes - records.size() - 16, ' '));
}

std::string thread_records() {
  using namespace std::string_literals;
  constexpr spool::Slot site = spool::first_site_slot;
  const spool::Operation operation{{}, 300, 400, 0, 1, 0, 1, 7};
  return text_record(1, "cudaLaunchKernel") + text_record(2, "_Z1kIiEvT_") +
         text_record(3, "cudaMalloc") + text_record(site, "p\0\0app.py\0main\0003\0"s) +
         record_of(Type::push, 2, spool::Stamp{{}, 100}) +
         record_of(Type::call, 1, spool::Call{{}, 200, 500, 1, 0, 1, 7, 0, 0, site, 3}) +
         record_of(Type::kernel, 2, spool::Kernel{operation, {4, 1, 1}, {32, 1, 1}}) +
         record_of(Type::transfer, 0, spool::Transfer{operation, 64, 1, -1, -1, 1}) +
         record_of(Type::call, 3, spool::Call{{}, 600, 700, 2, 0, 1, -1, 64, 4096}) +
         record_of(Type::memory, site, spool::Memory{{}, 800, 64, 4096, 0, 64, 512}) +
         record_of(Type::clock_read, site, spool::ClockRead{{}, 900}) +
         record_of(Type::paging, 0, spool::Paging{{}, 310, 320, 4096}) +
         record_of(Type::overhead, 0, spool::Overhead{{}, 110, 120, 1}) +
         record_of(Type::cost, 0, spool::Cost{{}, 10, 20}) +
         record_of(Type::range_start, 1, spool::RangeEdge{{{}, 910}, 5}) +
         record_of(Type::pop, 0, spool::Stamp{{}, 1000});
}

}  // namespace

Target spool_target() {
  return {"spool", accepts_spool,
          [] { return std::vector{heads() + control_records() + thread_records()}; }};
}

}  // namespace kernscope::fuzz
