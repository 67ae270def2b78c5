#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <queue>

#include "model/recording.hpp"

namespace kernscope::analysis {

/// A GPU operation, or the detail of a call, with what it was linked to.
struct Operation {
  model::Event event;
  model::Event launch;
  bool has_launch = false;
  Operation* next = nullptr;  // Of the same launch.

  // Where it was launched; for the linker's user to fill in.
  std::int32_t phase = model::unknown, framework_op = model::unknown;
};

/// Gives a recording in time order, each call together with the operations that it launched,
/// however much later those ran. The block index tells which blocks may hold them, so only the work
/// in flight is in memory.
class Linker {
 public:
  struct Item {
    enum class What { call, range_begin, range_end, clock_read, note, operation_start };

    What what = What::call;
    model::Event event;
    Operation* operations = nullptr;  // A call's, in no order; or the one that starts.
  };

  Linker(const model::Recording& recording, const Progress& progress);

  /// Null at the end. The item and its operations last until the next call.
  const Item* next();

 private:
  struct LoadedBlock {
    std::vector<Operation> operations;
    std::size_t position = 0;
  };
  struct Cursor {
    model::Ns time;
    std::size_t block;
    bool operator>(const Cursor& other) const {
      return time != other.time ? time > other.time : block > other.block;
    }
  };
  struct OpenRange {
    model::Event event;
    std::int64_t order;
    bool operator>(const OpenRange& other) const {
      return event.end != other.event.end ? event.end > other.event.end : order < other.order;
    }
  };
  struct Process {
    std::vector<std::size_t> blocks;  // By lowest correlation, highest first.
    tsl::robin_map<std::int64_t, Operation*> unclaimed;
  };
  template <typename Entry>
  using EarliestFirst = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  void look_ahead();
  void enqueue(Item::What what, const model::Event& event, Operation* operations = nullptr);
  Item& ahead(std::int64_t number);
  Operation* claim(const model::Event& call);
  void load(std::size_t block);
  Operation* next_operation_before(model::Ns time);
  const Item* next_host_item();

  const model::Recording& recording_;
  const model::Catalog& catalog_;
  model::EventStream host_events_;
  bool has_host_events_ = true;
  std::vector<Item> ahead_;  // A ring of the items that were read and not yet taken.
  std::int64_t items_read_ = 0, items_taken_ = 0;
  EarliestFirst<OpenRange> open_ranges_;

  std::vector<Process> processes_;
  std::vector<const model::Block*> blocks_;  // Of operations and details, in time order.
  std::vector<std::unique_ptr<LoadedBlock>> loaded_;
  std::vector<bool> was_loaded_;
  std::size_t next_block_ = 0;
  EarliestFirst<Cursor> cursors_;
  std::deque<std::pair<std::int64_t, std::size_t>> retired_;  // Free after so many items.
  std::vector<model::Event> buffer_;
  Item item_;
};

}  // namespace kernscope::analysis
