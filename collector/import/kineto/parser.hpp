// From JSON text to plain structs. This is the only part that knows simdjson.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.hpp"

namespace kernscope::import::kineto {

/// One entry of `traceEvents`. Numbers are still text, since some are quoted and times must not
/// pass through a double. What the entry lacks is empty.
struct Record {
  std::string_view phase, category, name, pid, tid, start, duration;

  struct Arguments {
    std::string_view device, context, stream, correlation, bytes, graph_node;
    std::string_view registers, shared_bytes, source_device, target_device;
    std::string_view event, event_record, name;
    std::string_view device_type, address, allocated, reserved;
    std::string_view pid, domain, payload, unfinished,
        result;  // Only `kernscope export` has these.
    std::array<std::string_view, 3> grid, block;
  } arguments;
};

struct Header {
  model::Ns base_time = 0;
  std::int32_t rank = model::unknown, job_size = 0;
  bool simulated = false, complete = true;
  std::vector<model::Device> devices;
  std::vector<model::Window> windows;
};

inline constexpr std::string_view header_keys[] = {
    "baseTimeNanoseconds", "distributedInfo", "deviceProperties",
    "simulated",           "complete",        "captureWindows"};

class Parser {
 public:
  Parser();
  ~Parser();

  /// Takes a JSON array of events, which it may change. A record lasts for its visit.
  void parse_events(std::string& window, const std::function<void(const Record&)>& visit);

  std::int64_t event_count() const;

  Header parse_header(std::string object);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernscope::import::kineto
