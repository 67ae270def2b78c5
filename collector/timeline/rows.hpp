// What a timeline is made of. docs/viewer.md shows what becomes of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/explanation.hpp"
#include "model/catalog.hpp"

namespace kernscope::timeline {

using model::Ns;
using model::Window;
using RowId = std::int32_t;
using LookId = std::uint32_t;

enum class RowKind {
  // Of a thread.
  phases,
  stopwatches,
  operators,  // A framework's operators and Python frames.
  calls,
  overhead,
  // Of a device.
  utilisation,  // Has no pieces: ask for its `shares`.
  gaps,
  projected_phases,  // From the first operation that a phase's call owns to the end of the last.
  stream,
  paging,
  memory,  // Has no pieces: ask for its `amounts`.
};

struct Row {
  RowKind kind = RowKind::stream;
  std::string name;         // "CUDA calls", "stream 7".
  std::string key;          // Unique, and the same in a later timeline of the same file.
  std::int32_t levels = 1;  // Of nesting. Level 0 is the outermost.
};

/// A process, one of its threads, or a device.
struct Group {
  std::string name, key;
  std::int32_t depth = 0;  // A thread has 1, and follows its process.
  std::int64_t events = 0;
  bool is_device = false;
  std::vector<RowId> rows;
};

/// What things of one name or one cause have in common on the screen.
struct Look {
  enum class Tone { named, copy, memset, wait, gap, sound_timer, wrong_timer };

  Tone tone = Tone::named;
  analysis::Cause cause = analysis::Cause::unknown;  // Of a gap.
  std::string text;                                  // A kernel's is its short name.
};

/// One event, one cause's part of a gap, or one reading of a stopwatch.
struct Item {
  RowId row = 0;
  std::int32_t level = 0;
  Ns start = 0, end = 0;
  LookId look = 0;
  std::int64_t handle = 0;  // Tells the timeline which one it is.

  bool operator==(const Item&) const = default;
};

/// A stretch of time, and the pixels that show it.
struct View {
  Ns start = 0, end = 0;
  std::int32_t pixels = 1;
};

/// One item, or several neighbours that together are no wider than about a pixel.
struct Piece {
  Ns start = 0, end = 0;
  Ns busy = 0;  // How much of that the items fill.
  std::int64_t count = 1;
  LookId look = 0;  // Of the longest; among gaps, of the cause with the most time.
  Ns weight = 0;    // That duration, or that time.
};

/// All that there is to say of a selected item. Text is as its source gave it.
struct Details {
  struct Fact {
    std::string name, value;
  };
  struct Link {
    Item from, to;  // From a launch to its operation.
  };

  std::string title;
  std::string sentence;  // Why a gap is there, or why a stopwatch is wrong.
  std::vector<Fact> facts;
  std::vector<Link> links;      // A few hundred at most.
  std::optional<Window> work;   // Of a stopwatch or a phase: when the work that it owns ran.
  std::optional<Window> whole;  // Of a part of a gap: the gap.
};

/// Somewhere worth looking.
struct Place {
  Window window;
  std::optional<Item> item;
};

}  // namespace kernscope::timeline
