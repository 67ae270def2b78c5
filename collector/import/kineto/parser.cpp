#include "import/kineto/parser.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "import/kineto/numbers.hpp"
#include "import/kineto/value_copier.hpp"
#include "model/limits.hpp"
#include "support/text.hpp"

namespace kernscope::import::kineto {
namespace {

namespace json = simdjson::ondemand;
using Arguments = Record::Arguments;

template <typename Struct>
using TextField = std::pair<std::string_view, std::string_view Struct::*>;

constexpr TextField<Record> record_fields[] = {
    {"ph", &Record::phase},     {"cat", &Record::category}, {"name", &Record::name},
    {"pid", &Record::pid},      {"tid", &Record::tid},      {"ts", &Record::start},
    {"dur", &Record::duration},
};

constexpr TextField<Arguments> argument_fields[] = {
    {"correlation", &Arguments::correlation},
    {"device", &Arguments::device},
    {"context", &Arguments::context},
    {"stream", &Arguments::stream},
    {"bytes", &Arguments::bytes},
    {"size", &Arguments::bytes},
    {"graph node id", &Arguments::graph_node},
    {"registers per thread", &Arguments::registers},
    {"shared memory", &Arguments::shared_bytes},
    {"inDevice", &Arguments::device},
    {"inContext", &Arguments::context},
    {"fromDevice", &Arguments::source_device},
    {"toDevice", &Arguments::target_device},
    {"event_id", &Arguments::event},
    {"wait_on_cuda_event_id", &Arguments::event},
    {"wait_on_cuda_event_record_corr_id", &Arguments::event_record},
    {"name", &Arguments::name},
    {"pid", &Arguments::pid},
    {"domain", &Arguments::domain},
    {"payload", &Arguments::payload},
    {"unfinished", &Arguments::unfinished},
    {"result", &Arguments::result},
    {"faults", &Arguments::bytes},
    {"Bytes", &Arguments::bytes},
    {"Device Id", &Arguments::device},
    {"Device Type", &Arguments::device_type},
    {"Addr", &Arguments::address},
    {"Total Allocated", &Arguments::allocated},
    {"Total Reserved", &Arguments::reserved},
};

constexpr std::pair<std::string_view, std::int32_t model::Device::*> device_fields[] = {
    {"id", &model::Device::number},
    {"numSms", &model::Device::multiprocessors},
    {"computeMajor", &model::Device::compute_major},
    {"computeMinor", &model::Device::compute_minor},
    {"maxThreadsPerMultiprocessor", &model::Device::max_threads_per_multiprocessor},
    {"regsPerMultiprocessor", &model::Device::registers_per_multiprocessor},
    {"sharedMemPerMultiprocessor", &model::Device::shared_bytes_per_multiprocessor},
    {"maxSharedMemoryPerMultiProcessor", &model::Device::shared_bytes_per_multiprocessor},
};

// A string's contents, or any other scalar as it is written.
std::string_view text_of(json::value value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
  if (!token.starts_with('"')) return token == "null" ? "" : token;
  token = token.substr(1, token.size() - 2);
  // On Windows, Kineto wrote paths with bare backslashes. Such a string is taken as it stands.
  std::string_view unescaped;
  const bool escaped = token.find('\\') != std::string_view::npos;
  return escaped && value.get_string().get(unescaped) == simdjson::SUCCESS ? unescaped : token;
}

// These two do nothing with a value of another type.
void each_member(json::value value, auto&& visit) {
  if (value.type() != json::json_type::object) return;
  for (json::field field : value.get_object()) {
    const std::string_view key = field.unescaped_key();
    visit(key, field.value());
  }
}

void each_element(json::value value, auto&& visit) {
  if (value.type() != json::json_type::array) return;
  for (json::value element : value.get_array()) visit(element);
}

// Unrolled, so that each comparison is with a constant and needs no call.
template <const auto& fields, std::size_t index = 0>
bool set_field(auto& target, std::string_view key, json::value& value) {
  if constexpr (index == std::size(fields)) {
    return false;
  } else {
    constexpr auto field = fields[index];
    const bool matches = key.size() == field.first.size() &&
                         std::memcmp(key.data(), field.first.data(), field.first.size()) == 0;
    if (!matches) return set_field<fields, index + 1>(target, key, value);
    target.*field.second = text_of(value);
    return true;
  }
}

void read_arguments(json::value object, Arguments& arguments) {
  each_member(object, [&](std::string_view key, json::value value) {
    if (set_field<argument_fields>(arguments, key, value)) return;
    if (key != "grid" && key != "block") return;
    auto& sizes = key == "grid" ? arguments.grid : arguments.block;
    std::size_t axis = 0;
    each_element(value, [&](json::value size) {
      if (axis < sizes.size()) sizes[axis++] = text_of(size);
    });
  });
}

// The arguments of these are most of a trace's bytes, and none is of use.
bool has_bulky_arguments(std::string_view category) {
  return category == "cpu_op" || category == "python_function" || category == "Operator";
}

Record record_of(json::value object) {
  Record record;
  each_member(object, [&](std::string_view key, json::value value) {
    if (set_field<record_fields>(record, key, value)) return;
    if (key == "args" && !has_bulky_arguments(record.category)) {
      read_arguments(value, record.arguments);
    }
  });
  return record;
}

std::int64_t number_of(json::value value, std::int64_t otherwise) {
  return whole_number(text_of(value)).value_or(otherwise);
}

model::Device device_of(json::value object, std::size_t position) {
  model::Device device{.number = static_cast<std::int32_t>(position)};
  each_member(object, [&](std::string_view key, json::value value) {
    if (key == "name") device.name = text_of(value);
    if (key == "totalGlobalMem") device.memory_bytes = number_of(value, 0);
    for (const auto& [name, member] : device_fields) {
      if (key == name) device.*member = static_cast<std::int32_t>(number_of(value, 0));
    }
  });
  return device;
}

model::Window window_of(json::value object) {
  model::Window window;
  each_member(object, [&](std::string_view key, json::value value) {
    if (key == "start_ns") window.start = model::checked_time(number_of(value, 0));
    if (key == "end_ns") window.end = model::checked_time(number_of(value, 0));
  });
  return window;
}

void read_header_member(std::string_view key, json::value value, Header& header) {
  if (key == "baseTimeNanoseconds") header.base_time = number_of(value, 0);
  if (key == "simulated") header.simulated = text_of(value) == "true";
  if (key == "complete") header.complete = text_of(value) != "false";
  if (key == "distributedInfo") {
    each_member(value, [&](std::string_view name, json::value part) {
      if (name == "rank") header.rank = static_cast<std::int32_t>(number_of(part, model::unknown));
      if (name == "world_size") header.job_size = static_cast<std::int32_t>(number_of(part, 0));
    });
  }
  if (key == "captureWindows") {
    each_element(value, [&](json::value window) { header.windows.push_back(window_of(window)); });
    std::ranges::sort(header.windows, {}, &model::Window::start);
  }
  if (key == "deviceProperties") {
    each_element(value, [&](json::value device) {
      header.devices.push_back(device_of(device, header.devices.size()));
    });
  }
}

// Kineto copies names from Python and C++ as they are, with line breaks and stray bytes.
void mend_strings(std::string& text) {
  if (text.find('\0') != std::string::npos) fail("the JSON is damaged: it holds zero bytes");
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  text = valid_utf8(text);
}

}  // namespace

struct Parser::State {
  simdjson::error_code try_open(std::string& text) {
    if (text.capacity() < text.size() + simdjson::SIMDJSON_PADDING) {
      text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    }
    return parser.iterate(text.data(), text.size(), text.capacity()).get(document);
  }

  json::value open(std::string& text) {
    simdjson::error_code error = try_open(text);
    if (error == simdjson::UTF8_ERROR || error == simdjson::UNESCAPED_CHARS) {
      mend_strings(text);
      error = try_open(text);
    }
    if (error != simdjson::SUCCESS) throw simdjson::simdjson_error(error);
    return document.get_value();
  }

  json::parser parser;
  json::document document;
  std::int64_t events = 0;
};

Parser::Parser() : state_(std::make_unique<State>()) {}

Parser::~Parser() = default;

void Parser::parse_events(std::string& window, const std::function<void(const Record&)>& visit) {
  try {
    each_element(state_->open(window), [&](json::value event) {
      visit(record_of(event));
      ++state_->events;
    });
  } catch (const simdjson::simdjson_error&) {
    fail("the JSON is damaged in event {}", state_->events + 1);
  }
}

std::int64_t Parser::event_count() const {
  return state_->events;
}

Header Parser::parse_header(std::string object) {
  Header header;
  try {
    each_member(state_->open(object), [&](std::string_view key, json::value value) {
      read_header_member(key, value, header);
    });
  } catch (const simdjson::simdjson_error&) {
    fail("the JSON is damaged outside its events");
  }
  return header;
}

}  // namespace kernscope::import::kineto
