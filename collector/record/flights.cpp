#include "record/flights.hpp"

#include <algorithm>

namespace kernscope::record {
namespace {

// Far more than a GPU's launch queues hold. Only records that never come can exceed it.
constexpr std::ptrdiff_t max_flights = 16 * 1024;

}  // namespace

void Flights::add(Flight flight, const Ledger& ledger) {
  flights_.push_back(std::move(flight));
  if (std::ssize(flights_) < 2 * max_flights || std::ssize(unfinished(ledger)) <= max_flights) {
    return;
  }
  // What hangs is either the oldest, on a stream of its own, or among the latest.
  flights_.erase(flights_.begin() + max_flights / 2, flights_.end() - max_flights / 2);
}

void Flights::add_wait(Queue queue, model::Ns start) {
  model::Ns& latest = waits_[queue];
  latest = std::max(latest, start);
}

void Flights::add_untimed(std::int64_t id) {
  if (std::ssize(untimed_) < max_flights) untimed_.push_back(id);
}

bool Flights::is_covered_by_wait(const Flight& flight) const {
  return std::ranges::any_of(std::initializer_list<Queue>{flight.queue, {flight.queue.context}, {}},
                             [&](Queue queue) {
                               const auto wait = waits_.find(queue);
                               return wait != waits_.end() && wait->second >= flight.start;
                             });
}

const std::vector<Flight>& Flights::unfinished(const Ledger& ledger) {
  std::ranges::sort(untimed_);
  std::erase_if(flights_, [&](const Flight& flight) {
    const bool has_times =
        !ledger.is_waiting(flight.id) && !std::ranges::binary_search(untimed_, flight.id);
    return has_times || is_covered_by_wait(flight);
  });
  if (flights_.empty()) {
    untimed_.clear();
    // Each short-lived stream would add one for good.
    if (std::ssize(waits_) > max_flights / 16) waits_.clear();
  }
  return flights_;
}

}  // namespace kernscope::record
