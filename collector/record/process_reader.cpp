#include "record/process_reader.hpp"

#include "record/open_work.hpp"
#include "support/secrets.hpp"

namespace kernscope::record {
namespace {

using spool::Type;

model::Process process_of(const spool::ProcessHeader& header) {
  return {header.pid,
          without_secrets(std::string_view(header.name, strnlen(header.name, sizeof header.name))),
          header.rank};
}

// CUPTI 12 counts its API versions, which only roughly follow releases; 13 gives the release.
std::string cupti_version_text(std::uint32_t version) {
  if (version < 10000) return fmt::format("12 (API {})", version);
  return fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100);
}

}  // namespace

ProcessReader::ProcessReader(const std::string& path, Destination& destination,
                             std::optional<model::ProcessId> id)
    : spool_(path),
      destination_(destination),
      id_(id ? *id : destination.builder.add_process(process_of(spool_.header()))),
      ranges_(destination, id_),
      cuda_(destination, id_) {}

void ProcessReader::take_thread_records(bool exited) {
  // Asked first: whatever a dead process wrote is then sure to be seen.
  if (!ended_at_ && (exited || !spool_.process_is_alive())) ended_at_ = Capture::never;
  thread_pieces_ = spool_.take_thread_pieces();
}

void ProcessReader::take_control_records() {
  control_pieces_ = spool_.take_control_pieces();
}

void ProcessReader::decode_control_records(std::vector<SwitchChange>& changes) {
  if (ended_at_) ended_at_ = std::min(*ended_at_, destination_.now);
  for (const Piece& piece : control_pieces_) {
    const auto decode = [&](const RawRecord& record) { decode_control(record, changes); };
    if (!for_each_record(piece.records, decode)) ++broken_pieces_;
  }
  control_pieces_.clear();
  for (; ended_at_ && open_capture_ranges_ > 0; --open_capture_ranges_) {
    changes.push_back({*ended_at_, Capture::Switch::range, false});
  }
}

void ProcessReader::decode_control(const RawRecord& record, std::vector<SwitchChange>& changes) {
  if (record.head.type == Type::text) return control_slots_.fill(record);
  const std::string& name = control_slots_[record.head.name].text;
  switch (record.head.type) {
    case Type::cupti_clock: {
      const spool::ClockPair pair = record.as<spool::CuptiClock>().pair;
      return cuda_.cupti_clock.add(pair.ns, destination_.clock.time_of(pair.tick));
    }
    case Type::capture_switch: {
      const bool on = (record.head.flags & spool::CaptureSwitch::on) != 0;
      const bool by_range = (record.head.flags & spool::CaptureSwitch::by_range) != 0;
      // Ranges nest, but one cudaProfilerStop undoes any number of starts.
      if (!by_range && std::exchange(profiler_started_, on) == on) return;
      if (by_range) open_capture_ranges_ += on ? 1 : -1;
      changes.push_back({destination_.clock.time_of(record.as<spool::CaptureSwitch>().tick),
                         by_range ? Capture::Switch::range : Capture::Switch::profiler, on});
      return;
    }
    case Type::device: return cuda_.devices.add(record.as<spool::Device>(), name);
    case Type::context: return cuda_.devices.add(record.as<spool::Context>());
    case Type::stream: return cuda_.devices.add(record.as<spool::Stream>());
    case Type::stream_name: return cuda_.devices.name(record.as<spool::Stream>(), name);
    case Type::thread_name:
      return destination_.builder.name_thread(id_, record.as<spool::ThreadName>().thread, name);
    case Type::problem: problems_.emplace_back(record.as<spool::Problem>().what, name); return;
    default: return;
  }
}

void ProcessReader::decode_thread_records() {
  for (const Piece& piece : thread_pieces_) decode_piece(piece);
  thread_pieces_.clear();
  cuda_.settle(ended_at_.has_value());
  // With a backlog, the partner of a record may merely be further on.
  if (!asked_for_full_mode_ && !has_backlog() && cuda_.pairing_has_failed()) {
    asked_for_full_mode_ = true;
    spool_.header().wants_full_mode = true;
  }
  describe_process();
  // The site of a call that lasts must be known by the time that the call is described.
  for (const ShownCall& call : spool_.shown_calls()) {
    if (call.site < spool::first_site_slot || call.site >= spool::slot_count) continue;
    destination_.sites.entry_for(writers_[call.writer].slots[call.site]);
  }
}

model::Ns ProcessReader::end() {
  return ended_at_ ? std::min(*ended_at_, destination_.end_of_life()) : destination_.now;
}

std::vector<std::string> ProcessReader::open_work() {
  std::map<std::uint32_t, OpenCall> calls;
  for (const ShownCall& shown : spool_.shown_calls()) {
    if (shown.name >= spool::name_slots || shown.site >= spool::slot_count) continue;
    Slots& slots = writers_[shown.writer].slots;
    const auto entry = shown.site != spool::no_site ? slots[shown.site].site : nullptr;
    calls[shown.writer] = {slots[shown.name].text, entry ? entry->site.value_or(0) : 0,
                           destination_.clock.time_of(shown.start)};
  }
  OpenWork work(destination_.builder.catalog(), id_, end(),
                spool_.header().departure == spool::Departure::exec);
  for (const auto& [id, writer] : writers_) {
    std::vector<model::Event> ranges;
    ranges.reserve(writer.thread.pushed.size());
    for (const auto& range : writer.thread.pushed) ranges.push_back(range.event);
    work.add_thread(writer.thread.id, calls[id], ranges);
  }
  work.add_loose_ranges(ranges_.started());
  work.add_flights(cuda_.in_flight());
  return std::move(work.sentences);
}

void ProcessReader::decode_piece(const Piece& piece) {
  WriterState& writer = writers_[piece.writer];
  writer.thread.id = piece.thread;
  const bool whole = for_each_record(piece.records, [&](const RawRecord& record) {
    if (destination_.is_full()) return;
    if (record.head.type == Type::text) {
      writer.slots.fill(record);
    } else if (record.head.type == Type::cost) {
      costs_.add(record.as<spool::Cost>(), destination_.clock);
    } else if (spool::is_from_nvtx(record.head.type)) {
      ranges_.decode(record, writer.slots, writer.thread);
    } else {
      cuda_.decode(record, writer.slots, piece.thread);
    }
  });
  if (!whole) ++broken_pieces_;
  if (piece.writer_ended) {
    ranges_.end_thread(writer.thread, std::min(end(), destination_.end_of_life()));
    writers_.erase(piece.writer);
  }
}

void ProcessReader::describe_process() {
  const spool::ProcessHeader& header = spool_.header();
  const auto mode = static_cast<std::size_t>(header.api_mode.load());
  model::Process& process = destination_.builder.catalog().processes[id_];
  costs_.update(process);
  if (header.cupti_version == 0 || mode >= std::size(spool::api_mode_names)) return;
  if (process.cupti.empty()) process.cupti = cupti_version_text(header.cupti_version);
  process.api_mode = spool::api_mode_names[mode];
}

std::int64_t ProcessReader::dropped() const {
  return spool_.dropped() + broken_pieces_;
}

void ProcessReader::finish(Tally& tally) {
  cuda_.settle(true);
  // A program that ends in good order may leave a range open, and nobody need be told.
  if (spool_.header().departure != spool::Departure::clean_exit && !open_work().empty()) {
    destination_.sites.settle(true);
    tally.add_open_work(open_work());
  }
  const model::Ns end = this->end();
  for (auto& [id, writer] : writers_) ranges_.end_thread(writer.thread, end);
  ranges_.end_process(end);
  cuda_.memory.end_process(end);
  add_to(tally);
}

void ProcessReader::add_to(Tally& tally) const {
  const spool::ProcessHeader& header = spool_.header();
  const Ledger::Counts& counts = cuda_.counts();
  const spool::GpuState state = header.gpu_state;
  tally.dropped += dropped();
  tally.dropped_by_spool += static_cast<std::int64_t>(header.dropped_by_spool);
  tally.started_cuda |= state != spool::GpuState::untouched;
  tally.launches += counts.launches;
  tally.gpu_records += counts.gpu_records;
  tally.orphans += counts.orphans;
  tally.untimed += cuda_.faults().untimed;
  tally.misplaced += cuda_.faults().misplaced;
  if (state == spool::GpuState::recording && ended_at_) {
    tally.lost_at_exit += counts.launches_waiting + counts.others_waiting;
  } else {
    tally.launches_without_record += counts.launches_waiting;
  }
  tally.used_full_mode |= header.api_mode == spool::ApiMode::full;
  tally.problems.insert(problems_.begin(), problems_.end());
}

}  // namespace kernscope::record
