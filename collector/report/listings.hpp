// The tables that JSON and CSV have in common, described once for both.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "analysis/summary.hpp"

namespace kernscope::report {

/// Takes the fields of one row. An absent value is unknown, or does not apply.
class Fields {
 public:
  virtual ~Fields() = default;

  virtual void number(std::string_view name, std::optional<std::int64_t> value) = 0;
  virtual void real(std::string_view name, std::optional<double> value) = 0;
  virtual void truth(std::string_view name, std::optional<bool> value) = 0;
  virtual void text(std::string_view name, std::optional<std::string_view> value) = 0;
  virtual void list(std::string_view name, std::span<const std::string> values) = 0;
  virtual void group(std::string_view name, const std::function<void()>& describe) = 0;
};

struct Listing {
  using Row = std::function<void(Fields&)>;
  using RowSink = std::function<void(const Row&)>;

  std::string_view name;
  Row sample;  // Every row has these fields, so it gives the titles of a table with no rows.
  std::function<void(const analysis::Summary&, const RowSink&)> stream;
};

namespace listing {
extern const Listing devices, kernels, phases, operators, timers, loops, parts, gap_sites, findings,
    critical_path, notes;

// In graph_listings.cpp.
extern const Listing stages, span_stages, iteration_sums, iterations;
}  // namespace listing

/// Each phase, with the names from the top of the tree down to it.
void for_each_path(const analysis::Summary& summary,
                   const std::function<void(const analysis::Phase&, std::string_view)>& visit);

void describe_shares(Fields& fields, std::span<const std::string_view> names,
                     std::span<const model::Ns> times);
void describe_timing(Fields& fields, const analysis::Timing& timing);
void describe_gaps(Fields& fields, const analysis::Gaps& gaps);
void describe_critical_path(Fields& fields, const analysis::CriticalPath& path);

/// The shortest digits that give the number back; nothing if it is not finite.
std::optional<std::string> real_text(std::optional<double> value);

template <typename Known>
std::optional<Known> known_if(bool known, Known value) {
  return known ? std::optional(value) : std::nullopt;
}

inline std::optional<std::int64_t> unless_zero(std::int64_t number) {
  return known_if(number > 0, number);
}

inline std::optional<std::string_view> unless_empty(std::string_view text) {
  return known_if(!text.empty(), text);
}

}  // namespace kernscope::report
