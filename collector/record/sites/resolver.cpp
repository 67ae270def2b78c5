#include "record/sites/resolver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include "model/activity.hpp"
#include "record/sites/authors.hpp"
#include "record/sites/module_file.hpp"
#include "spool/module_names.hpp"
#include "spool/python_layout.hpp"
#include "support/text.hpp"

namespace kernscope::record {
namespace {

using spool::Origin;

constexpr std::size_t max_read_places = 3;

std::string_view take_field(std::string_view& fields) {
  const std::string_view field = fields.substr(0, fields.find('\0'));
  fields.remove_prefix(std::min(fields.size(), field.size() + 1));
  return field;
}

// A logger often takes its time stamp through a small function.
Places unless_logging(Places places) {
  if (places.size() > max_read_places) places.resize(max_read_places);
  const auto nearest = std::span(places).first(std::min<std::size_t>(places.size(), 2));
  const auto logs = [](const Place& place) { return is_logger(place.function); };
  return std::ranges::any_of(nearest, logs) ? Places{} : places;
}

}  // namespace

struct Resolver::Frame {
  Place in_python() const { return {file, static_cast<int>(number), detail}; }

  std::string file, detail;
  std::uint64_t number = 0;
};

Resolver::Resolver() = default;
Resolver::~Resolver() = default;

Places Resolver::resolve(std::string_view site_text) {
  const std::string_view letter = take_field(site_text);
  const std::string kernel(take_field(site_text));
  const std::vector<Frame> frames = parse_frames(site_text);
  if (letter.empty() || frames.empty()) return {};
  const Frame& first = frames.front();
  switch (const auto origin = static_cast<Origin>(letter.front())) {
    case Origin::native_call:
    case Origin::native_launch:
      return resolve_call(frames, origin == Origin::native_launch, kernel);
    case Origin::native_read:
    case Origin::wrapped_read:
      return unless_logging(resolve_read(frames, origin == Origin::wrapped_read));
    case Origin::python_call: return {first.in_python()};
    case Origin::python_read: {
      Places places;
      for (const Frame& frame : frames) places.push_back(frame.in_python());
      return unless_logging(std::move(places));
    }
    case Origin::timeit_read:
      if (frames.size() < 2) return {};
      return {{frames[1].file, frames[1].in_python().line, "timeit", "", first.in_python().line}};
    case Origin::runtime_read:
      return {{fmt::format("{}+{:#x}", first.file, first.number), 0, first.file}};
    case Origin::sample: return resolve_sample(frames, number_in<std::size_t>(kernel).value_or(0));
  }
  return {};
}

std::vector<Resolver::Frame> Resolver::parse_frames(std::string_view fields) {
  std::vector<Frame> frames;
  while (!fields.empty()) {
    Frame frame{std::string(take_field(fields)), std::string(take_field(fields))};
    if (frame.file.empty() && !frames.empty()) frame.file = frames.back().file;
    const std::string_view digits = take_field(fields);
    std::from_chars(digits.data(), digits.data() + digits.size(), frame.number);
    frames.push_back(std::move(frame));
  }
  return frames;
}

ModuleFile& Resolver::module_of(const Frame& frame) {
  std::unique_ptr<ModuleFile>& module = modules_[{frame.file, frame.detail}];
  if (!module) module = std::make_unique<ModuleFile>(frame.file, frame.detail);
  return *module;
}

Places Resolver::resolve_call(const std::vector<Frame>& frames, bool is_launch,
                              const std::string& kernel) {
  bool after_stub = false;
  for (const Frame& frame : frames) {
    ModuleFile& module = module_of(frame);
    if (module.is_packaged_library()) continue;
    for (const Place& place : module.places_at(frame.number)) {
      if (module.is_foreign(place)) continue;
      // Without a name it cannot be told from a launch stub, or from a static CUDA runtime.
      if (place.function.empty() && (is_launch || !module.needs_shared_runtime())) return {};
      if (is_library_code(place)) {
        after_stub = is_launch_stub(place);
      } else if (!is_named_after_kernel(place, kernel, std::exchange(after_stub, false))) {
        return {place};
      }
    }
  }
  return {};
}

Places Resolver::resolve_read(const std::vector<Frame>& frames, bool is_wrapped) {
  if (is_wrapped && !is_clock_function(module_of(frames[0]).function_at(frames[0].number))) {
    return {};
  }
  Places places;
  for (const Frame& frame : std::span(frames).subspan(is_wrapped ? 1 : 0)) {
    ModuleFile& module = module_of(frame);
    if (module.is_packaged_library()) break;
    const std::size_t known = places.size();
    for (const Place& place : module.places_at(frame.number)) {
      if (!module.is_foreign(place) && !is_library_code(place)) {
        places.push_back(place);
      } else if (places.empty() && !is_clock_function(place.function)) {
        return {};
      }
    }
    if (places.size() > known)
      places.back().ordinal = ordinal_of(frame, std::span(places).subspan(known));
  }
  return places;
}

Places Resolver::resolve_sample(const std::vector<Frame>& frames, std::size_t native_count) {
  // Under a script of the user's, this is code that dataclasses and the like wrote.
  const auto is_generated = [&](const Frame& frame) {
    return frame.file == "<string>" &&
           std::any_of(&frame, frames.data() + frames.size(), [](const Frame& outer) {
             return !outer.file.starts_with('<') && spool::is_users_script(outer.file);
           });
  };
  Places places;
  for (const Frame& frame : frames) {
    if (static_cast<std::size_t>(&frame - frames.data()) < native_count) {
      add_sampled_frame(frame, places);
    } else {
      places.push_back(frame.in_python());
      if (!spool::is_users_script(frame.file) || is_generated(frame)) {
        places.back().ordinal = model::library_frame;
      }
    }
  }
  return places;
}

// Without a line a frame is known by its function alone, or each instruction would be a new one.
void Resolver::add_sampled_frame(const Frame& frame, Places& places) {
  const std::string name(spool::file_name_of(frame.file));
  ModuleFile& module = module_of(frame);
  if (spool::is_ready_made(frame.file) || module.is_packaged_library()) {
    Place place{name, 0, module.function_at(frame.number), "", model::library_frame};
    const bool says_nothing_new =
        place.function.empty() && !places.empty() && places.back().file == name;
    if (!says_nothing_new) places.push_back(std::move(place));
    return;
  }
  for (Place place : module.places_at(frame.number)) {
    // What calls a launch stub is the function that nvcc names after the kernel.
    const bool is_generated = !places.empty() && is_launch_stub(places.back());
    if (is_generated || module.is_foreign(place) || is_library_code(place)) {
      place.ordinal = model::library_frame;
    }
    if (place.line == 0) place.file = name;
    places.push_back(std::move(place));
  }
}

// A timing macro puts both of its reads on one line, and only their addresses differ.
int Resolver::ordinal_of(const Frame& frame, std::span<const Place> places) {
  std::string key = frame.file;
  for (const Place& place : places)
    key += fmt::format("\n{}:{}:{}", place.file, place.line, place.function);
  std::vector<std::uint64_t>& addresses = read_addresses_[key];
  const auto ordinal = std::ranges::find(addresses, frame.number) - addresses.begin();
  if (ordinal == std::ssize(addresses)) addresses.push_back(frame.number);
  return static_cast<int>(ordinal);
}

}  // namespace kernscope::record
