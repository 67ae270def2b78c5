#include "import/database/nsys_nvtx.hpp"

#include <bit>

namespace kernscope::import {
namespace {

enum EventType : std::uint8_t {
  mark = 34,
  push = 35,
  range_start = 37,
  thread_name = 39,
  push_pop = 59,
  start_end = 60,
  domain_created = 75,
};

// The columns that every kind of row uses.
struct NvtxRows : Rows {
  NvtxRows(Tables& tables, Strings& names, const std::string& clause)
      : Rows(tables, "NVTX_EVENTS", clause), strings(names) {}

  std::string_view name() { return text_id.value() ? strings[text_id.integer()] : text.text(); }

  std::pair<std::int64_t, std::int64_t> domain_key() const {
    return {NsysPlaces::process_key(thread.integer()), domain.integer()};
  }

  Strings& strings;
  Column type = required("eventType"), thread = column("globalTid"), domain = column("domainId");
  Column text = column("text"), text_id = column("textId");
};

class Payload {
 public:
  explicit Payload(Rows& rows)
      : integers_{rows.column("int64Value"), rows.column("uint64Value"), rows.column("int32Value"),
                  rows.column("uint32Value")},
        reals_{rows.column("doubleValue"), rows.column("floatValue")} {}

  void add_to(model::Event& event, model::Label& label) const {
    for (const Column& column : integers_) {
      if (const auto number = column.value()) {
        event.value = *number;
        label.flags |= model::flag::integer_payload;
        return;
      }
    }
    for (const Column& column : reals_) {
      if (const auto number = column.real()) {
        event.value = std::bit_cast<std::int64_t>(*number);
        label.flags |= model::flag::real_payload;
        return;
      }
    }
  }

 private:
  Column integers_[4], reals_[2];
};

using Domains = std::map<std::pair<std::int64_t, std::int64_t>, std::string>;

Domains read_names(Tables& tables, Strings& strings, NsysPlaces& places) {
  Domains domains;
  NvtxRows rows(tables, strings,
                fmt::format("WHERE eventType IN ({}, {})", +thread_name, +domain_created));
  while (rows.next()) {
    if (rows.type.integer() == thread_name) {
      places.note_thread_name(rows.thread.integer(), rows.name());
    } else {
      domains[rows.domain_key()] = rows.name();
    }
  }
  return domains;
}

}  // namespace

void read_nsys_nvtx(Tables& tables, Strings& strings, NsysPlaces& places, Intake& intake) {
  Domains domains = read_names(tables, strings, places);
  NvtxRows rows(tables, strings, "");
  const Column start = rows.required("start"), end = rows.required("end");
  const Payload payload(rows);
  const model::Ns end_of_run = intake.latest();
  while (rows.next()) {
    const std::int64_t type = rows.type.integer();
    const bool nests = type == push_pop || type == push;
    if (!nests && type != start_end && type != range_start && type != mark) continue;

    model::Label label{.kind = type == mark ? model::Kind::mark : model::Kind::range};
    std::optional<model::Ns> stop = type == mark ? start.value() : end.value();
    if (type != mark && !nests) label.flags |= model::flag::start_end;
    if (!stop) {
      label.flags |= model::flag::unfinished;
      stop = std::max(end_of_run, start.integer());
    }
    std::optional<model::Event> event = intake.timed(label.kind, start.value(), stop);
    if (!event) continue;
    payload.add_to(*event, label);
    if (const std::int64_t id = rows.domain.integer(); id != 0) {
      std::string& domain = domains[rows.domain_key()];
      if (domain.empty()) domain = fmt::format("domain {}", id);
      label.domain = intake.builder().string(domain);
    }
    intake.add_named(*event, label, places.thread_track(rows.thread.integer()), rows.name());
  }
}

}  // namespace kernscope::import
