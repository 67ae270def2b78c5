#include "report/memory_text.hpp"

#include <fmt/format.h>

#include "analysis/memory/memory_use.hpp"
#include "report/heading.hpp"
#include "report/row_names.hpp"
#include "report/style.hpp"
#include "report/table.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Holder;
using analysis::MemoryFailure;
using analysis::MemoryUse;
using analysis::Pool;
using analysis::PoolUse;
using analysis::Summary;

constexpr int chart_rows = 6;

std::string place_text(const analysis::Origin& origin) {
  if (origin.place().empty()) return "";
  return (origin.site.empty() ? " in " : " at ") +
         clipped(printable(origin.place()), max_detail_width);
}

std::string amount_text(std::optional<std::int64_t> bytes) {
  return bytes == 0 ? "0" : size_text(bytes.value_or(0));
}

Section pool_section(const MemoryUse& memory) {
  const auto row = [&memory](std::size_t index) {
    const PoolUse& use = memory.pools[index];
    const analysis::Origin& origin = use.peak_origin;
    std::string where = origin.place();
    if (!origin.phase.empty() && where != origin.phase) where += ", in " + origin.phase;
    return Row{
        pool_text(use.pool, use.device),
        {(use.is_exact ? "" : ">=") + size_text(use.peak), share_text(use.peak, use.capacity),
         use.allocations > 0 ? count_text(use.allocations) : "-", duration_text(use.peak_time)},
        where};
  };
  return {{"MEMORY", {"peak", "of GPU", "allocs", "reached"}, "by"}, memory.pools.size(), row};
}

Section holder_section(std::string title, const std::vector<Holder>& holders) {
  std::int64_t whole = 0;
  for (const Holder& holder : holders) analysis::accumulate(whole, holder.bytes);
  const auto row = [&holders, whole](std::size_t index) {
    const Holder& holder = holders[index];
    return Row{origin_text(holder.origin),
               {holder.allocations > 0 ? count_text(holder.allocations) : "-",
                size_text(holder.bytes), share_text(holder.bytes, whole)}};
  };
  return {{std::move(title), {"count", "size", "share"}}, holders.size(), row};
}

Section phase_peak_section(const Summary& summary) {
  const analysis::PoolBytes known = summary.memory->peaks();
  Row header{"PEAK OF EACH PHASE"};
  std::vector<std::size_t> pools;
  for (std::size_t pool = 0; pool < known.bytes.size(); ++pool) {
    if (!known.bytes[pool]) continue;
    pools.push_back(pool);
    header.figures.emplace_back(analysis::pool_names[pool]);
  }
  const auto row = [&summary, pools](std::size_t index) {
    Row shown{row_name(summary.phases[index])};
    for (const std::size_t pool : pools) {
      shown.figures.push_back(amount_text(summary.memory->phases[index].bytes[pool]));
    }
    return shown;
  };
  return {header, pools.empty() ? 0 : summary.phases.size(), row};
}

// A cell is filled if the level reaches above its middle.
void write_chart(const PoolUse& use, const PoolUse* tensors, const Report& report, Output& out) {
  const MemoryUse& memory = *report.summary.memory;
  out.line();
  out.line(
      styled("OVER TIME: " + pool_text(use.pool, use.device), Style::bold, report.options.screen) +
      (tensors != nullptr ? "   # tensors, : the rest" : ""));
  for (int row = chart_rows; row > 0; --row) {
    const double middle = static_cast<double>(use.peak) * (row - 0.5) / chart_rows;
    const auto fills = [&](const PoolUse& one, std::size_t slice) {
      return static_cast<double>(one.slices[slice]) > middle;
    };
    std::string line = padded_left(row == chart_rows ? size_text(use.peak) : "", 8) + " |";
    for (std::size_t slice = 0; slice < analysis::memory_slices; ++slice) {
      line += fills(tensors != nullptr ? *tensors : use, slice) ? '#'
              : fills(use, slice) ? ':'
                                  : ' ';
    }
    out.line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  const std::string first = duration_text(memory.first_slice);
  out.line(fmt::format("{:10}{}{:>{}}", "", first, duration_text(report.summary.totals.wall),
                       analysis::memory_slices - first.size()));
}

void write_charts(const Report& report, Output& out) {
  const MemoryUse& memory = *report.summary.memory;
  const PoolUse* last = nullptr;
  for (const PoolUse& use : memory.pools) {
    const bool on_gpu = use.pool <= Pool::tensors;
    // A device's first pool holds its others.
    if (on_gpu && last != nullptr && last->device == use.device) continue;
    last = &use;
    write_chart(use, use.pool < Pool::tensors ? memory.find(Pool::tensors, use.device) : nullptr,
                report, out);
  }
}

void write_sentences(const std::string& text, Output& out) {
  out.line();
  for (const std::string& line : wrapped_sentences(printable(text), default_columns))
    out.line(line);
}

void write_failures(const MemoryUse& memory, const Screen& screen, Output& out) {
  const auto row = [&memory](std::size_t index) {
    const MemoryFailure& failure = memory.failures[index];
    return Row{origin_text(failure.origin),
               {duration_text(failure.time), size_text(failure.bytes),
                amount_text(failure.held_in_pool())},
               pool_text(failure.pool, failure.device) + (failure.was_retried ? ", retried" : "")};
  };
  Row header{"FAILED", {"when", "asked", "held"}, "in"};
  if (memory.failure_count > std::ssize(memory.failures)) {
    header.name += fmt::format(" ({} of {})", memory.failures.size(), memory.failure_count);
  }
  write_table({header, memory.failures.size(), row}, screen, out);
  if (const MemoryFailure* worst = memory.main_failure()) {
    write_table(
        holder_section("HELD WHEN IT FAILED, at " + duration_text(worst->time), worst->holders),
        screen, out);
  }
}

}  // namespace

std::string memory_sentence(const Summary& summary) {
  if (!summary.memory || summary.memory->pools.empty()) return "";
  const MemoryUse& memory = *summary.memory;
  const PoolUse* fullest = memory.fullest();
  const PoolUse& main = fullest != nullptr ? *fullest : memory.pools.front();
  std::string text =
      fmt::format("Peak memory: {}{}", main.is_exact ? "" : "at least ", size_text(main.peak));
  if (main.pool != Pool::device) {
    text += main.pool == Pool::tensors ? " in tensors" : " " + std::string(name_of(main.pool));
  }
  if (main.capacity > 0)
    text += fmt::format(" ({} of the GPU)", share_text(main.peak, main.capacity));
  const PoolUse* telling = &main;
  std::string others;
  for (const PoolUse& use : memory.pools) {
    if (use.pool <= main.pool || use.pool == Pool::reserved) continue;
    if (use.pool == Pool::tensors && use.device != main.device) continue;
    if (use.pool == Pool::tensors) telling = &use;
    others += fmt::format("; {} {}", name_of(use.pool), size_text(use.peak));
  }
  // The place goes first, as it is the least needed.
  const std::string placed = text + others + ", reached" + place_text(telling->peak_origin) + '.';
  const bool has_place =
      !telling->peak_origin.place().empty() && (others.empty() || telling != &main);
  return has_place && width_of(placed) <= default_columns ? placed : text + others + '.';
}

std::string out_of_memory_sentence(const Summary& summary) {
  const MemoryFailure* failure = summary.memory ? summary.memory->main_failure() : nullptr;
  if (failure == nullptr || failure->was_retried) return "";
  return fmt::format("{} memory ran out{}.", failure->pool == Pool::pinned ? "Pinned" : "GPU",
                     place_text(failure->origin));
}

void write_memory(const Report& report, Output& out) {
  if (!report.summary.memory) {
    return write_sentences(
        "No allocations with sizes were recorded. Nsight Systems needs --cuda-memory-usage=true, "
        "and PyTorch's profiler needs profile_memory=True.",
        out);
  }
  const MemoryUse& memory = *report.summary.memory;
  const Screen& screen = report.options.screen;
  write_failures(memory, screen, out);
  write_table(pool_section(memory), screen, out);
  write_charts(report, out);
  write_table(phase_peak_section(report.summary), screen, out);
  for (const PoolUse& use : memory.pools) {
    write_table(
        holder_section("ALIVE AT THE PEAK: " + pool_text(use.pool, use.device), use.holders),
        screen, out);
  }
  if (memory.unknown_frees > 0) {
    write_sentences(fmt::format("The recording lacks the allocation for {}.",
                                count_of(memory.unknown_frees, "free")),
                    out);
  }
}

}  // namespace kernscope::report
