#include <fmt/core.h>

#include <bit>

#include "analysis/host/stack_text.hpp"
#include "analysis/memory/roles.hpp"
#include "analysis/time/names.hpp"
#include "model/names.hpp"
#include "support/units.hpp"
#include "timeline/queries.hpp"

namespace kernscope::timeline {
namespace {

using analysis::Cause;
using analysis::Timer;
using model::Event;
using model::Kind;
using model::Label;

constexpr std::size_t max_links = 300, max_stacks = 3;
constexpr std::size_t max_phases_in_path = 16;

class Describer {
 public:
  Describer(const Contents& contents, const Item& item) : contents_(contents), item_(item) {}

  Details describe() {
    details_.title = contents_.looks.at(item_.look).text;
    switch (contents_.rows.at(item_.row).kind) {
      case RowKind::gaps: gap(contents_.payload_of<GapPart>(item_)); break;
      case RowKind::stopwatches: reading(contents_.payload_of<Timed>(item_)); break;
      case RowKind::projected_phases: projection(contents_.payload_of<Timed>(item_)); break;
      case RowKind::stream: operation(contents_.event_of(item_)); break;
      case RowKind::calls: call(contents_.event_of(item_)); break;
      case RowKind::phases:
      case RowKind::operators: range(contents_.event_of(item_)); break;
      case RowKind::paging: paging(contents_.event_of(item_)); break;
      default: time("duration", length());
    }
    return std::move(details_);
  }

 private:
  Ns length() const { return item_.end - item_.start; }

  void fact(const char* name, std::string value) {
    if (!value.empty()) details_.facts.push_back({name, std::move(value)});
  }
  void time(const char* name, Ns ns) { fact(name, duration_text(ns)); }
  void size(const char* name, std::int64_t bytes) {
    if (bytes > 0) fact(name, size_text(bytes));
  }
  void shape(const char* name, std::int64_t x, std::int32_t y, std::int32_t z) {
    if (x == 0) return;
    fact(name, y > 1 || z > 1 ? fmt::format("{} x {} x {}", x, y, z) : count_text(x));
  }

  std::string phase_path(std::int32_t node) const {
    if (node == model::unknown) return "";
    const std::vector<analysis::Phase>& phases = summary_.phases;
    const analysis::Phase* phase = &phases[contents_.explanation->phase_of_node[node]];
    std::string path = phase->name;
    for (std::size_t count = 1; phase->parent != model::unknown; ++count) {
      if (count == max_phases_in_path) return ".../" + path;
      phase = &phases[phase->parent];
      path.insert(0, phase->name + "/");
    }
    return path;
  }

  /// The events of a lane of its process that share the event's correlation.
  std::vector<std::pair<Event, Item>> partners(const Event& of, model::Lane lane,
                                               std::size_t enough) const {
    std::vector<std::pair<Event, Item>> all;
    for (model::TrackId id = 0; id < contents_.tracks.size() && all.size() < enough; ++id) {
      const model::Track& track = catalog_.tracks[id];
      if (!contents_.tracks[id] || track.lane != lane ||
          track.process != catalog_.track(of).process) {
        continue;
      }
      for (const auto& [event, index] :
           contents_.tracks[id]->with_correlation(of.correlation, enough - all.size())) {
        all.emplace_back(event,
                         contents_.item_of(contents_.row_of_track[id], 0, 0,
                                           Glance::of(event.start, event.end, event.label), index));
      }
    }
    return all;
  }

  void where_called(const Event& call) {
    fact("phase", phase_path(node_round(contents_, call)));
    fact("source", names_.site(catalog_.label(call).site));
  }

  void operation(const Event& event) {
    const Label& label = catalog_.label(event);
    time("duration", length());
    label.kind == Kind::kernel ? kernel(event, label) : transfer(event, label);
    for (const auto& [launch, item] : partners(event, model::Lane::calls, 1)) {
      details_.links.push_back({item, item_});
      fact("launched by", catalog_.full_name(launch));
      time("queue delay", std::max<Ns>(0, event.start - launch.end));
      where_called(launch);
    }
    if (details_.links.empty()) details_.sentence = "Its launch is not in the recording.";
    if (label.kind == Kind::kernel) fact("full name", catalog_.full_name(event));
  }

  void kernel(const Event& event, const Label& label) {
    shape("grid", event.value, label.grid_y, label.grid_z);
    shape("block", label.block_x, label.block_y, label.block_z);
    if (label.registers > 0) fact("registers", count_text(label.registers));
    const std::int64_t shared = std::int64_t{label.static_shared} + label.dynamic_shared;
    if (shared > 0 || label.registers > 0)
      fact("shared memory", shared > 0 ? size_text(shared) : "none");
  }

  void transfer(const Event& event, const Label& label) {
    size("size", event.value);
    if (bandwidth(event.value, length())) fact("bandwidth", bandwidth_text(event.value, length()));
    fact("from", std::string(name_of(label.source)));
    fact("to", std::string(name_of(label.target)));
  }

  void paging(const Event& event) {
    const Label& label = catalog_.label(event);
    time("duration", length());
    if (label.direction != model::Direction::unspecified) return transfer(event, label);
    if (event.value > 0) fact("faults", count_text(event.value));
  }

  void call(const Event& event) {
    const Label& label = catalog_.label(event);
    time("duration", length());
    // For the calls that concern an event, the value is its handle.
    if (details_.title.find("Event") == std::string::npos) size("size", event.value);
    if (label.result == analysis::out_of_memory_code)
      details_.sentence = "It failed for want of memory.";
    if (label.result != 0) fact("result", fmt::format("code {}", label.result));
    if ((label.flags & model::flag::captured) != 0) fact("captured", "into a CUDA graph");
    const auto work = partners(event, model::Lane::stream, max_links);
    for (const auto& [operation, item] : work) details_.links.push_back({item_, item});
    if (work.size() == 1) {
      fact("launches", contents_.looks.at(work.front().second.look).text);
      time("queue delay", std::max<Ns>(0, work.front().first.start - event.end));
    } else if (!work.empty()) {
      fact("launches",
           count_of(std::ssize(work), "operation") + (work.size() == max_links ? " or more" : ""));
    }
    where_called(event);
  }

  void range(const Event& event) {
    const Label& label = catalog_.label(event);
    details_.title = catalog_.full_name(event);
    const auto timed = label.kind == Kind::range ? phase_call(contents_, event) : std::nullopt;
    if (timed) {
      phase(*timed);
    } else if (label.kind != Kind::mark) {
      time("duration", length());
    }
    if ((label.flags & model::flag::integer_payload) != 0) fact("value", count_text(event.value));
    if ((label.flags & model::flag::real_payload) != 0)
      fact("value", fmt::format("{}", std::bit_cast<double>(event.value)));
    fact("domain", catalog_.strings[label.domain]);
    if ((label.flags & model::flag::unfinished) != 0)
      details_.sentence = "It was still open when the recording ended.";
  }

  void projection(const Timed& call) {
    details_.title = catalog_.full_name(call.range);
    time("span on this GPU", length());
    phase(call);
    if (const auto on_host = item_of(contents_, call.range))
      details_.links.push_back({*on_host, item_});
  }

  void phase(const Timed& call) {
    time("host", call.times.host);
    other_times(call);
    fact("phase", phase_path(call.index));
  }

  void other_times(const Timed& timed) {
    const analysis::SpanTimes& times = timed.times;
    const auto if_known = [&](Ns ns) { return times.is_known() ? duration_text(ns) : "unknown"; };
    fact("synchronized", if_known(times.synchronized));
    fact("GPU", if_known(times.gpu));
    fact("inherited wait", if_known(times.inherited_wait));
    fact("launches", count_text(times.launches));
    if (timed.work.start <= timed.work.end) details_.work = timed.work;
  }

  void reading(const Timed& lap) {
    const Timer& timer = summary_.timers[lap.index];
    details_.sentence = verdict(timer, lap);
    time("measured", lap.times.host);
    other_times(lap);
    if (lap.startup > 0) time("one-time set-up", lap.startup);
    fact("clock", timer.by_events ? "CUDA events" : "the host's");
    fact("readings", count_text(timer.times.calls));
  }

  static std::string verdict(const Timer& timer, const Timed& lap) {
    const std::string measured = "It measured " + duration_text(lap.times.host);
    const std::string work = duration_text(lap.times.synchronized);
    switch (timer.verdict) {
      case Timer::Verdict::sound:
        return fmt::format("{}, and its work took {}: it is sound.", measured, work);
      case Timer::Verdict::stopped_early:
        return fmt::format("{}, but its work took {}: {}.", measured, work,
                           timer.by_events ? "its events are on another stream than that work"
                                           : "it stops without waiting for the GPU");
      case Timer::Verdict::inherited_wait:
        return fmt::format("{}, of which {} was waiting for earlier work{}.", measured,
                           duration_text(lap.times.inherited_wait),
                           timer.waited_at.empty() ? "" : ", in " + timer.waited_at);
      case Timer::Verdict::includes_startup:
        return lap.startup > 0
                   ? fmt::format("{}, of which {} was one-time set-up.", measured,
                                 duration_text(lap.startup))
                   : fmt::format("{}. Another of its readings includes one-time set-up.", measured);
      default: return measured + ". Too little of its work was recorded to judge that.";
    }
  }

  void gap(const GapPart& part) {
    const std::int64_t blamed = part.call != model::unknown ? part.call : part.launch;
    const Ns whole = part.whole.end - part.whole.start;
    details_.whole = part.whole;
    details_.title = "Idle: " + details_.title;
    details_.sentence = fmt::format("The GPU stood idle for {} {}.", duration_text(length()),
                                    reason(static_cast<Cause>(item_.look), part));
    time("duration", length());
    if (whole != length()) time("whole gap", whole);
    fact("ended by", operation_name(part.next));
    fact("phase", phase_path(part.node));
    if (blamed != model::unknown) fact("source", names_.site(catalog_.labels[blamed].site));
    if (static_cast<Cause>(item_.look) == Cause::host && summary_.host_code) {
      host_code(*summary_.host_code, part.whole);
    }
  }

  void host_code(const analysis::HostCode& code, Window gap) {
    constexpr auto when = analysis::HostTime::gaps;
    const auto stacks = stacks_in(code, {item_.start, item_.end}, when, gap.start);
    const auto functions = by_function(code, places_of(code, stacks), when);
    if (functions.empty()) return;
    Ns seen = 0;
    for (const auto& stack : stacks) seen += stack.time;
    // A short gap has few samples, so their shares are all that they tell.
    const Ns whole = code.is_sampled ? seen : std::max(seen, length());
    const char* measure = code.is_sampled ? "what was sampled" : "it";
    details_.sentence += fmt::format(" {} of {} is in {}.", share_text(functions[0].time, whole),
                                     measure, text_of(code, functions[0]));
    for (const auto& stack : std::span(stacks).first(std::min(stacks.size(), max_stacks))) {
      const std::string_view phrase = model::phrase_for(stack.activity);
      fact("stack", fmt::format("{}{}{}: {}", share_text(stack.time, whole),
                                phrase.empty() ? "" : ", ", phrase, stack_text(code, stack.stack)));
    }
  }

  std::string operation_name(model::LabelId label) const {
    return contents_.looks.at(contents_.looks.of_label(label)).text;
  }

  std::string reason(Cause cause, const GapPart& part) const {
    const auto name = [&](std::int64_t label) {
      return label != model::unknown ? names_.call(static_cast<model::LabelId>(label)) : "";
    };
    const std::string call = name(part.call), next = operation_name(part.next);
    const std::string where = call.empty() ? "before " + name(part.launch) : "in " + call;
    switch (cause) {
      case Cause::host: return "while the program ran its own code, " + where;
      case Cause::sync:
        return "because the host waited for it " + where + ", and had queued nothing to follow";
      case Cause::alloc: return "while the host was allocating or freeing memory " + where;
      case Cause::api: return "while the host was " + where;
      case Cause::launch: return fmt::format("while {} was being issued by {}", next, call);
      case Cause::queued:
        return fmt::format("although {} had already queued {}: the delay is on the device", call,
                           next);
      case Cause::startup: return "during one-time set-up " + where;
      case Cause::profiler: return "during the profiler's own work " + where;
      default: return fmt::format("before {}, whose launch was not seen", next);
    }
  }

  const Contents& contents_;
  const Item& item_;
  const model::Catalog& catalog_ = contents_.catalog();
  const analysis::Summary no_summary_;
  const analysis::Summary& summary_ =
      contents_.explanation ? contents_.explanation->summary : no_summary_;
  const analysis::Names names_{catalog_, summary_};
  Details details_;
};

}  // namespace

Details details(const Contents& contents, const Item& item) {
  return Describer(contents, item).describe();
}

}  // namespace kernscope::timeline
