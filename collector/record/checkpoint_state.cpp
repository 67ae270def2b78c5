// All that a checkpoint holds. It is taken when no event waits in memory, and ids in it are those
// of the catalog just committed. Caches are left out.

#include "record/collector.hpp"

namespace kernscope::record {

void Plan::keep(Archive& archive) {
  archive(origin, path, file_identity, command, options.profile_from_start, options.capture_range,
          options.capture_signal, options.delay_seconds, options.duration_seconds,
          options.max_bytes, options.api_mode, options.sync_depth);
}

void Commit::keep(Archive& archive) {
  archive(events, tracks, processes);
}

void Collector::keep(Archive& archive) {
  archive(destination_.capture, destination_.clock, destination_.now, tally_, program_end_, spent_);
  std::vector<std::pair<std::string, model::ProcessId>> files;
  files.reserve(readers_.size());
  for (const auto& [name, reader] : readers_) files.emplace_back(name, reader->id());
  archive(files);
  for (const auto& [name, id] : files) {
    std::unique_ptr<ProcessReader>& reader = readers_[name];
    if (!reader) reader = std::make_unique<ProcessReader>(session_.file(name), destination_, id);
    archive(*reader);
  }
}

void Capture::keep(Archive& archive) {
  archive(holders_, on_, last_change_, deadline_, windows_);
}

// Records that wait in the spool are converted by the pairs round them, which may be all.
void TickClock::keep(Archive& archive) {
  archive(pairs_);
  span_ = {};
}

void Tally::keep(Archive& archive) {
  for (const auto count : counts) archive(this->*count);
  archive(started_cuda, used_full_mode, left_processes, signal, problems, open_work);
}

void ProcessReader::keep(Archive& archive) {
  archive(spool_, ranges_, cuda_, control_slots_, writers_, problems_, ended_at_, broken_pieces_,
          open_capture_ranges_, profiler_started_, asked_for_full_mode_);
}

void ProcessReader::WriterState::keep(Archive& archive) {
  archive(slots, thread.id, thread.last_edge, thread.pushed);
}

void ProcessSpool::keep(Archive& archive) {
  archive(open_chunks_, last_sequence_);
  if (archive.is_loading()) find_kept_chunks();
}

void Slots::keep(Archive& archive) {
  std::vector<std::pair<spool::Slot, std::uint16_t>> places;
  for (spool::Slot slot = 0; slot < spool::slot_count; ++slot) {
    if (places_[slot] != 0) places.emplace_back(slot, places_[slot]);
  }
  archive(places);
  slots_.resize(places.size());
  for (const auto& [slot, place] : places) places_[slot] = place;
  for (Slot& slot : slots_) archive(slot.text);
}

void RangeDecoder::keep(Archive& archive) {
  archive(starts_, ends_);
}

void CudaDecoder::keep(Archive& archive) {
  archive(cupti_clock, devices, memory, ledger_, faults_, flights_);
}

void MemoryDecoder::keep(Archive& archive) {
  archive(has_allocated_, latest_call_);
}

void CuptiClock::keep(Archive& archive) {
  archive(eras_);
}

void DeviceMap::keep(Archive& archive) {
  archive(devices_, contexts_awaiting_device_);
}

// A long run fills megabytes of pages, of which few can still be needed.
void Ledger::keep(Archive& archive) {
  constexpr std::int64_t last_pages = 8;
  std::map<std::int64_t, Page> needed;
  for (const auto& [number, page] : pages_) {
    if (page.waiting > 0 || number + last_pages > latest_id_ >> page_bits) needed[number] = page;
  }
  archive(needed, latest_id_, counts_);
  if (archive.is_loading()) pages_ = std::move(needed);
}

void Flights::keep(Archive& archive) {
  archive(flights_, untimed_, waits_);
}

void Flight::keep(Archive& archive) {
  site = resolved_site();
  archive(id, start, queue, name, site);
}

}  // namespace kernscope::record
