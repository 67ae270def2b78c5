// Counts what CUPTI delivers, and pairs kernels with calls by correlation id.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probe {

void tally_call(std::uint32_t correlation);

/// Under `verbose` it also logs each record, decoded and as raw bytes.
void tally_records(std::uint8_t* buffer, std::size_t used);

void log_totals();

}  // namespace probe
