#include "import/kineto/kineto.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <future>

#include "import/kineto/copy_name.hpp"
#include "import/kineto/numbers.hpp"
#include "import/kineto/places.hpp"
#include "import/kineto/splitter.hpp"
#include "import/kineto/tensors.hpp"
#include "model/ranks.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace kineto {
namespace {

using model::Kind;

constexpr std::pair<std::string_view, Kind> categories[] = {
    {"cpu_op", Kind::framework_op},   {"python_function", Kind::python_frame},
    {"cuda_runtime", Kind::call},     {"cuda_driver", Kind::call},
    {"kernel", Kind::kernel},         {"gpu_memcpy", Kind::copy},
    {"gpu_memset", Kind::memset},     {"user_annotation", Kind::range},
    {"cuda_sync", Kind::call_detail}, {"cuda_event", Kind::call_detail},
    {"overhead", Kind::overhead},     {"paging", Kind::paging},
    {"Operator", Kind::framework_op}, {"Runtime", Kind::call},
    {"Kernel", Kind::kernel},         {"Memcpy", Kind::copy},
    {"Memset", Kind::memset},
};

// Instants, flows, counters and the like hold no time of the host or the GPU.
constexpr std::string_view ignored_phases = "iIsftCcPRNODVvbenSTpF";

// Unknown sizes and ids are missing or -1 in the file, and 0 in the model.
std::int64_t amount(std::string_view text) {
  return std::max<std::int64_t>(0, whole_number(text).value_or(0));
}

std::int32_t small_amount(std::string_view text) {
  return static_cast<std::int32_t>(std::min<std::int64_t>(amount(text), INT32_MAX));
}

std::int64_t handle(std::string_view text) {
  const std::int64_t id = amount(text);
  return is_none(id) ? 0 : id;
}

void add_payload(std::string_view text, model::Event& event, model::Label& label) {
  if (text.empty()) return;
  const auto parses = [&](auto& number) {
    return std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  };
  if (std::int64_t whole = 0; parses(whole)) {
    event.value = whole;
    label.flags |= model::flag::integer_payload;
  } else if (double real = 0; parses(real)) {
    event.value = std::bit_cast<std::int64_t>(real);
    label.flags |= model::flag::real_payload;
  }
}

// Turns records into events.
class Converter {
 public:
  explicit Converter(Intake& intake) : intake_(intake), places_(intake.builder()) {}

  void take(const Record& record) {
    if (record.phase == "X") {
      take_interval(record);
    } else if (record.phase == "M") {
      places_.note_name(record);
    } else if ((record.phase == "i" || record.phase == "I") && record.category == "mark") {
      add(Kind::mark, record);
    } else if (record.phase == "i" && Tensors::is_one(record)) {
      tensors_.take(record);
    } else if (record.phase.size() != 1 ||
               ignored_phases.find(record.phase) == std::string_view::npos) {
      skip(record);
    }
  }

  void finish(const Header& header, bool is_bare_array) {
    if (!recognized_ && (skipped_ > 0 || is_bare_array)) {
      fail("this JSON holds no events of the PyTorch profiler");
    }
    places_.finish(header);
    model::Run& run = intake_.catalog().run;
    run.source = "kineto";
    run.origin_unix_ns = header.base_time;
    run.simulated = header.simulated;
    intake_.catalog().windows = header.windows;
    add_notices(header);
  }

 private:
  void take_interval(const Record& record) {
    for (const auto& [category, kind] : categories) {
      if (category == record.category) return add(kind, record);
    }
    if (record.category == "Trace") {
      recognized_ = true;
      const auto [start, end] = times(record.start, record.duration);
      if (start && end && (*start != 0 || *end < model::least_unix_time))
        intake_.cover(*start, *end);
    } else if (record.category == "cuda_profiler_range") {
      ++counter_records_;
    } else if (record.category != "gpu_user_annotation") {
      skip(record);
    }
  }

  void skip(const Record& record) {
    if (skipped_++ == 0) skipped_category_ = record.category.substr(0, 60);
    damaged_ |= record.phase != "X" || record.category.empty();
  }

  using Times = std::pair<std::optional<model::Ns>, std::optional<model::Ns>>;

  static Times times(std::string_view start_text, std::string_view duration_text) {
    const auto start = microseconds_as_ns(start_text), duration = microseconds_as_ns(duration_text);
    if (!start || !duration || *duration < 0) return {};
    return {start, model::checked_time(*start) + model::checked_time(*duration)};
  }

  void add(Kind kind, const Record& record) {
    recognized_ = true;
    const auto [start, end] = times(record.start, kind == Kind::mark ? "0" : record.duration);
    std::optional<model::Event> event = intake_.timed(kind, start, end);
    if (!event) return;
    event->correlation = amount(record.arguments.correlation);
    switch (kind) {
      case Kind::kernel: return add_kernel(*event, record);
      case Kind::copy:
      case Kind::memset: return add_copy(*event, {.kind = kind}, record);
      case Kind::paging: return add_paging(*event, record);
      case Kind::call_detail: return add_detail(*event, record);
      default: return add_host_event(*event, {.kind = kind}, record);
    }
  }

  void add_kernel(model::Event event, const Record& record) {
    const Record::Arguments& given = record.arguments;
    event.value = amount(given.grid[0]);
    event.extra = amount(given.graph_node);
    // Kineto gives only the sum of static and dynamic shared memory.
    intake_.add(event,
                {.kind = Kind::kernel,
                 .name = intake_.kernel_name(record.name),
                 .grid_y = small_amount(given.grid[1]),
                 .grid_z = small_amount(given.grid[2]),
                 .block_x = small_amount(given.block[0]),
                 .block_y = small_amount(given.block[1]),
                 .block_z = small_amount(given.block[2]),
                 .registers = small_amount(given.registers),
                 .static_shared = small_amount(given.shared_bytes)},
                places_.stream_track(record));
  }

  void add_copy(model::Event event, model::Label label, const Record& record) {
    const Record::Arguments& given = record.arguments;
    event.value = amount(given.bytes);
    event.extra = amount(given.graph_node);
    describe_copy(record.name, label);
    if (const auto from = whole_number(given.source_device)) {
      label.source_device = places_.device(*from);
    }
    if (const auto to = whole_number(given.target_device))
      label.target_device = places_.device(*to);
    intake_.add(event, label, places_.stream_track(record));
  }

  void add_paging(model::Event event, const Record& record) {
    model::Label label{.kind = Kind::paging, .name = intake_.builder().string(record.name)};
    describe_copy(record.name, label);
    event.value = amount(record.arguments.bytes);
    model::Track track{.process = places_.process(record.arguments.pid)};
    if (const auto number = whole_number(record.arguments.device))
      track.device = places_.device(*number);
    intake_.add(event, label, track);
  }

  void add_detail(model::Event event, const Record& record) {
    const model::Track place = places_.stream_track(record);
    event.value = handle(record.arguments.event);
    event.extra = handle(record.arguments.event_record);
    intake_.add(event,
                {.kind = Kind::call_detail,
                 .name = intake_.builder().string(record.name),
                 .context = place.context,
                 .stream = place.stream},
                {.process = place.process});
  }

  void add_host_event(model::Event event, model::Label label, const Record& record) {
    const model::Track track = places_.host_track(record);
    if (label.kind == Kind::call) {
      label.name = intake_.call_name(record.name);
      label.result = small_amount(record.arguments.result);
      event.value = amount(record.arguments.bytes);
    } else if (label.kind == Kind::overhead) {
      label.name = intake_.overhead_name(record.name);
    } else if (label.kind == Kind::python_frame) {
      label.name = intake_.builder().string(without_address(record.name));
    } else {
      label.domain = intake_.builder().string(record.arguments.domain);
      if (record.arguments.unfinished == "true") label.flags |= model::flag::unfinished;
      add_payload(record.arguments.payload, event, label);
      return intake_.add_named(event, label, track, record.name);
    }
    intake_.add(event, label, track);
  }

  // `<built-in method item of Tensor object at 0x7f3a...>` would add a name for every tensor.
  std::string_view without_address(std::string_view name) {
    const std::size_t address = name.ends_with('>') ? name.rfind(" at 0x") : std::string_view::npos;
    if (address == std::string_view::npos) return name;
    return frame_name_.assign(name.substr(0, address)).append(">");
  }

  void add_notices(const Header& header) {
    model::Catalog& catalog = intake_.catalog();
    model::own_rank(header.job_size, header.rank, model::ranks_of(catalog)).write_to(catalog);
    if (!header.complete) {
      catalog.set_notice({"incomplete-source",
                          "The recording that this trace was made from was incomplete.", true});
    }
    if (counter_records_ > 0) {
      catalog.set_notice({"counters-only",
                          fmt::format("The trace has hardware counters in place of kernel times, "
                                      "so these kernels are not counted: {}.",
                                      counter_records_),
                          true});
    }
    if (skipped_ > 0) {
      catalog.set_notice({"unknown-events",
                          fmt::format("Events of unknown kinds were left out: {}. The first has "
                                      "the category \"{}\".",
                                      skipped_, printable(skipped_category_)),
                          damaged_});
    }
  }

  Intake& intake_;
  Places places_;
  Tensors tensors_{intake_, places_};
  bool recognized_ = false, damaged_ = false;
  std::int64_t skipped_ = 0, counter_records_ = 0;
  std::string skipped_category_, frame_name_;
};

}  // namespace
}  // namespace kineto

void read_kineto(Input& input, Intake& intake, const Progress& progress) {
  kineto::Splitter splitter(input, kineto::header_keys);
  kineto::Parser parser;
  kineto::Converter converter(intake);
  std::string window, upcoming;
  for (bool more = splitter.next(window); more; window.swap(upcoming)) {
    progress(input.share_read());
    // Unpacking and cutting take as long as parsing, so another thread keeps one window ahead.
    std::future<bool> ahead = std::async([&] { return splitter.next(upcoming); });
    parser.parse_events(window, [&](const kineto::Record& record) { converter.take(record); });
    more = ahead.get();
  }
  // simdjson does not check what it skips, so damage there could have hidden events from it.
  if (parser.event_count() != splitter.event_count()) fail("the JSON is damaged inside an event");
  converter.finish(parser.parse_header(splitter.header()), splitter.is_bare_array());
}

}  // namespace kernscope::import
