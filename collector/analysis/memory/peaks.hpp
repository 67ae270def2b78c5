#pragma once

#include <deque>

#include "analysis/memory/holders.hpp"
#include "analysis/memory/ledger.hpp"
#include "analysis/time/phase_tree.hpp"

namespace kernscope::analysis {

/// Makes Summary::memory, during the second reading.
class MemoryPeaks final : private MemoryListener {
 public:
  MemoryPeaks(const model::Recording& recording, const Survey& survey, const Summary& summary,
              const Names& names, const PhaseTree& phases, const PhaseTree& operators);

  void add_call(const model::Event& call) { ledger_.add_call(call); }

  /// Call it before a range opens or closes, so that a change falls into the right one.
  void advance(Ns time) { ledger_.advance(time); }

  void end_phase(const model::Event& range, PhaseTree::Node node);

  /// Null if the recording tells nothing of memory.
  std::shared_ptr<const MemoryUse> finish();

 private:
  struct Plateau {
    std::int64_t level;
    Ns until;
  };
  struct Course {
    Holders holders;
    PoolUse use;
    Holders::Source peak_source;
    std::size_t slice = 0;
    std::vector<Plateau> record_levels;  // Each is higher than all that came after it.
    std::vector<bool> users;             // By process.
  };

  void changed(const MemoryChange& change) override;
  HolderId holder_for(const model::Event& cause, AccountId account) override;
  void granted(const model::Event& cause, AccountId account, std::int64_t bytes) override;
  void refused(const model::Event& cause, AccountId account, std::int64_t bytes) override;

  Course& course_of(AccountId account);
  Holders::Source source_of(const model::Event& cause) const;
  void tell_observer(const Account& account, Ns time) const;
  void fill_slices(Course& course, std::int64_t level, Ns time) const;
  MemoryFailure failure_of(const model::Event& cause, AccountId account, std::int64_t bytes);

  // The latest failure of a process, while it has not allocated since.
  struct OpenFailure {
    std::size_t index;
    AccountId account;
    bool is_repeated;
    std::int64_t changes;  // How many there had been.
  };

  const model::Catalog& catalog_;
  const Summary& summary_;
  const Names& names_;
  const PhaseTree& phases_;
  const PhaseTree& operators_;
  std::vector<ThreadId> thread_of_track_;
  MemoryLedger ledger_;
  Observer* observer_;
  std::deque<Course> courses_;       // By account.
  std::vector<PoolBytes> by_phase_;  // By node.
  std::map<model::ProcessId, OpenFailure> open_failures_;
  std::int64_t changes_ = 0;
  MemoryUse result_;
};

}  // namespace kernscope::analysis
