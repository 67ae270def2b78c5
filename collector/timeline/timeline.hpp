// A recording laid out in rows, at any zoom. What a view costs follows its pixels, not its events.
#pragma once

#include <chrono>
#include <memory>

#include "analysis/summary.hpp"
#include "timeline/rows.hpp"

namespace kernscope::timeline {

/// After this, a query reads no more from disk, and makes do with the coarser levels at hand.
using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline no_deadline = Deadline::max();

/// Every function may be called from any thread. A `Progress` cancels its job by throwing.
class Timeline {
 public:
  virtual ~Timeline() = default;

  virtual const model::Recording& recording() const = 0;

  /// Null until it is explained. It keeps iterations.
  virtual const analysis::Summary* summary() const = 0;

  /// In the order of display: devices, then processes with their threads.
  virtual const std::vector<Group>& groups() const = 0;
  virtual const std::vector<Row>& rows() const = 0;
  virtual std::size_t look_count() const = 0;
  virtual Look look(LookId id) const = 0;

  /// Where the GPU works, without start-up and tear-down; the whole run if no GPU worked.
  virtual Window working_stretch() const = 0;

  // These four replace the contents of their vector. They return false if the deadline made the
  // answer coarse: asking again takes it further.

  /// By start. There are a few for each pixel at most.
  virtual bool pieces(RowId row, std::int32_t level, const View& view, Deadline deadline,
                      std::vector<Piece>& pieces) const = 0;

  /// The stretches of a row of calls, or of a stream, that lie on the critical path. A thread's own
  /// code between two calls counts with its calls.
  virtual bool critical_pieces(RowId row, const View& view, Deadline deadline,
                               std::vector<Piece>& pieces) const = 0;

  /// For each pixel, the share of its time in which the device was busy.
  virtual bool shares(RowId row, const View& view, Deadline deadline,
                      std::vector<float>& shares) const = 0;

  /// For each pixel, the most bytes held.
  virtual bool amounts(RowId row, const View& view, Deadline deadline,
                       std::vector<std::int64_t>& bytes) const = 0;

  /// The longest item that touches the window, which is a pixel or a few.
  virtual std::optional<Item> item_at(RowId row, std::int32_t level, Window window) const = 0;

  /// The next or the previous on its row and level.
  virtual std::optional<Item> neighbour(const Item& item, bool forward) const = 0;

  /// The first after `from`, or the last before it, whose look is wanted. Items that start together
  /// go by row, level and handle.
  virtual std::optional<Item> find(const std::vector<bool>& wanted_looks, const Item& from,
                                   bool forward, const Progress& progress) const = 0;

  /// By look: whether its text, or a kernel's full name, holds this text in any case.
  virtual std::vector<bool> looks_matching(std::string_view text) const = 0;

  virtual Details details(const Item& item) const = 0;

  /// A few iterations that show the finding, which is one of the summary's.
  virtual Place evidence(const analysis::Finding& finding) const = 0;

  /// Summary::phases, in the same order, with the times of those calls that start in the window.
  virtual std::vector<analysis::Phase> phases_in(Window window, const Progress& progress) const = 0;

  /// Summary::timers, in the same order, summed and judged by the readings that start in it.
  virtual std::vector<analysis::Timer> timers_in(Window window, const Progress& progress) const = 0;

  /// The idle time of all devices within the window.
  virtual analysis::Gaps gaps_in(Window window) const = 0;

  // The longest that starts in the window: a call of one of Summary::phases; a kernel, copy or CUDA
  // call of this full name.
  virtual std::optional<Item> longest_of_phase(std::int32_t phase, Window window,
                                               const Progress& progress) const = 0;
  virtual std::optional<Item> longest_named(std::string_view name, Window window,
                                            const Progress& progress) const = 0;
};

/// The recorded events alone, at once if the file holds zoom levels.
std::shared_ptr<const Timeline> plain_timeline(std::shared_ptr<const model::Recording> recording,
                                               const Progress& progress = no_progress);

/// The same with all that the analysis adds: gaps, stopwatches, projections, the critical path.
std::shared_ptr<const Timeline> explained_timeline(const Timeline& plain,
                                                   const Progress& progress = no_progress,
                                                   analysis::Settings settings = {});

}  // namespace kernscope::timeline
