// Numbers for people to read. Sizes are decimal: 1 kB is 1,000 bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernscope {

/// "612 ns", "4.40 us", "535 ms", "14.7 s".
std::string duration_text(std::int64_t ns, int digits = 3);

/// "4 B", "653 MB"; "-" for 0, which stands for unknown.
std::string size_text(std::int64_t bytes);

/// Bytes a second; nothing if the size or the time is 0, and so unknown.
std::optional<double> bandwidth(std::int64_t bytes, std::int64_t ns);

/// "7.81 GB/s", or "-".
std::string bandwidth_text(std::int64_t bytes, std::int64_t ns);

/// "6,262".
std::string count_text(std::int64_t count);

/// "1 kernel", "6,262 kernels".
std::string count_of(std::int64_t count, std::string_view noun);

/// "71%". Only none is "0%" and only all is "100%": next to them come "<1%" and ">99%".
std::string share_text(std::int64_t part, std::int64_t whole);

/// Exact, in a unit of 10^decimals ns: 1500 with 3 decimals is "1.500".
std::string fixed_point(std::int64_t ns, int decimals);

}  // namespace kernscope
