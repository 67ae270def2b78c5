#include "report/memory_listings.hpp"

#include "analysis/memory/memory_use.hpp"

namespace kernscope::report {
namespace {

using analysis::Holder;
using analysis::MemoryFailure;
using analysis::Pool;
using analysis::PoolUse;
using analysis::Summary;
using RowSink = Listing::RowSink;

void describe_pool(Fields& fields, Pool pool, std::int32_t device) {
  fields.text("pool", name_of(pool));
  fields.number("device", known_if<std::int64_t>(device != model::unknown, device));
}

void describe_origin(Fields& fields, const analysis::Origin& origin) {
  fields.text("call", unless_empty(origin.call));
  fields.text("site", unless_empty(origin.site));
  fields.text("phase", unless_empty(origin.phase));
  fields.text("operator", unless_empty(origin.framework_op));
}

void describe_bytes(Fields& fields, const analysis::PoolBytes& held) {
  for (std::size_t pool = 0; pool < held.bytes.size(); ++pool) {
    fields.number(std::string(analysis::pool_names[pool]) + "_bytes", held.bytes[pool]);
  }
}

void describe(Fields& fields, const PoolUse& use) {
  describe_pool(fields, use.pool, use.device);
  fields.number("peak_bytes", use.peak);
  fields.truth("exact", use.is_exact);
  fields.number("capacity_bytes", unless_zero(use.capacity));
  fields.number("allocations", unless_zero(use.allocations));
  fields.number("peak_ns", use.peak_time);
  describe_origin(fields, use.peak_origin);
}

void describe(Fields& fields, const MemoryFailure& failure) {
  describe_pool(fields, failure.pool, failure.device);
  fields.number("time_ns", failure.time);
  fields.number("bytes", unless_zero(failure.bytes));
  fields.truth("retried", failure.was_retried);
  describe_origin(fields, failure.origin);
  fields.group("held", [&] { describe_bytes(fields, failure.held); });
}

void describe_holder(Fields& fields, const Holder& holder, Pool pool, std::int32_t device,
                     std::optional<std::int64_t> failure) {
  describe_pool(fields, pool, device);
  fields.number("failure", failure);
  fields.number("bytes", holder.bytes);
  fields.number("allocations", unless_zero(holder.allocations));
  describe_origin(fields, holder.origin);
}

void describe_phase(Fields& fields, std::string_view path, const analysis::PoolBytes& peaks) {
  fields.text("path", path);
  fields.number("peak_bytes", peaks.on_gpu());
  describe_bytes(fields, peaks);
}

void describe_slice(Fields& fields, const PoolUse& use, model::Ns start, std::int64_t bytes) {
  describe_pool(fields, use.pool, use.device);
  fields.number("start_ns", start);
  fields.number("bytes", bytes);
}

void stream_holders(const Summary& summary, const RowSink& sink) {
  if (!summary.memory) return;
  for (const PoolUse& use : summary.memory->pools) {
    for (const Holder& holder : use.holders) {
      sink([&](Fields& fields) { describe_holder(fields, holder, use.pool, use.device, {}); });
    }
  }
  for (std::int64_t index = 0; index < std::ssize(summary.memory->failures); ++index) {
    const MemoryFailure& failure = summary.memory->failures[index];
    for (const Holder& holder : failure.holders) {
      sink([&](Fields& fields) {
        describe_holder(fields, holder, failure.holders_pool, failure.device, index);
      });
    }
  }
}

void stream_phases(const Summary& summary, const RowSink& sink) {
  if (!summary.memory) return;
  auto peaks = summary.memory->phases.begin();
  for_each_path(summary, [&](const analysis::Phase& /*phase*/, std::string_view path) {
    sink([&](Fields& fields) { describe_phase(fields, path, *peaks); });
    ++peaks;
  });
}

void stream_slices(const Summary& summary, const RowSink& sink) {
  if (!summary.memory) return;
  for (const PoolUse& use : summary.memory->pools) {
    model::Ns start = summary.memory->first_slice;
    for (const std::int64_t bytes : use.slices) {
      sink([&](Fields& fields) { describe_slice(fields, use, start, bytes); });
      start += summary.memory->slice_length;
    }
  }
}

template <typename Item>
Listing listing_of(std::string_view name, std::vector<Item> analysis::MemoryUse::*items) {
  return {name, [](Fields& fields) { describe(fields, Item{}); },
          [items](const Summary& summary, const RowSink& sink) {
            if (!summary.memory) return;
            for (const Item& item : *summary.memory.*items) {
              sink([&](Fields& fields) { describe(fields, item); });
            }
          }};
}

}  // namespace

namespace listing {
const Listing memory_pools = listing_of("pools", &analysis::MemoryUse::pools);
const Listing memory_failures = listing_of("failures", &analysis::MemoryUse::failures);
const Listing memory_holders{
    "holders", [](Fields& fields) { describe_holder(fields, {}, {}, 0, {}); }, stream_holders};
const Listing memory_phases{"phases", [](Fields& fields) { describe_phase(fields, "", {}); },
                            stream_phases};
const Listing memory_over_time{
    "over_time", [](Fields& fields) { describe_slice(fields, {}, 0, 0); }, stream_slices};
}  // namespace listing

void describe_memory(Fields& fields, const Summary& summary) {
  const analysis::MemoryUse none;
  const analysis::MemoryUse& memory = summary.memory ? *summary.memory : none;
  const analysis::PoolBytes peaks = memory.peaks();
  const PoolUse* fullest = memory.fullest();
  fields.number("peak_bytes", peaks.on_gpu());
  fields.truth("exact", known_if(fullest != nullptr, fullest != nullptr && fullest->is_exact));
  for (const Pool pool : {Pool::reserved, Pool::tensors, Pool::managed, Pool::pinned}) {
    fields.number(std::string(name_of(pool)) + "_peak_bytes", peaks[pool]);
  }
  fields.number("failed_allocations", memory.failure_count);
  fields.number("unknown_frees", memory.unknown_frees);
}

}  // namespace kernscope::report
