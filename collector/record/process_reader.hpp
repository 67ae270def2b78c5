#pragma once

#include <map>

#include "record/cost_samples.hpp"
#include "record/cuda_decoder.hpp"
#include "record/process_spool.hpp"
#include "record/range_decoder.hpp"
#include "record/tally.hpp"

namespace kernscope::record {

struct SwitchChange {
  model::Ns time;
  Capture::Switch which;
  bool on;
};

/// Reads one process's spool, a round at a time. The steps of a round come in this order, each for
/// all processes before the next, so that an event finds every capture switch that preceded it.
class ProcessReader {
 public:
  /// Without an `id`, the process is added to the catalog.
  ProcessReader(const std::string& path, Destination& destination,
                std::optional<model::ProcessId> id = std::nullopt);

  /// `exited`: it is known to have written its last, although it may still exist.
  void take_thread_records(bool exited);
  void take_control_records();
  void decode_control_records(std::vector<SwitchChange>& changes);
  void decode_thread_records();

  ProcessSpool& spool() { return spool_; }
  model::ProcessId id() const { return id_; }
  std::int64_t pid() const { return spool_.header().pid; }
  bool has_backlog() const { return spool_.has_backlog(); }
  bool awaits_gpu_records() const { return cuda_.counts().launches_waiting > 0; }
  bool is_simulated() const { return spool_.header().simulated; }
  std::int64_t dropped() const;

  /// Whether the process has ended, and all that it wrote has been read.
  bool is_drained() const { return ended_at_ && !has_backlog(); }

  /// Adds what has gone wrong so far.
  void add_to(Tally& tally) const;

  /// Where its threads and streams stand, as of the last round.
  std::vector<std::string> open_work();

  /// Closes what is still open, and adds that and what went wrong to the tally.
  void finish(Tally& tally);

  bool is_settled() const { return cuda_.is_settled(); }
  void keep(Archive& archive);

 private:
  struct WriterState {
    Slots slots;
    RangeDecoder::Thread thread;

    void keep(Archive& archive);
  };

  void decode_control(const RawRecord& record, std::vector<SwitchChange>& changes);
  void decode_piece(const Piece& piece);
  void describe_process();
  model::Ns end();

  ProcessSpool spool_;
  Destination& destination_;
  model::ProcessId id_;
  RangeDecoder ranges_;
  CudaDecoder cuda_;
  CostSamples costs_;
  Slots control_slots_;
  std::map<std::uint32_t, WriterState> writers_;
  std::vector<Piece> thread_pieces_, control_pieces_;
  std::vector<std::pair<spool::Problem::What, std::string>> problems_;
  std::optional<model::Ns> ended_at_;
  std::int64_t broken_pieces_ = 0, open_capture_ranges_ = 0;
  bool profiler_started_ = false, asked_for_full_mode_ = false;
};

}  // namespace kernscope::record
