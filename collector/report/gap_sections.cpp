#include <fmt/core.h>

#include <map>

#include "report/highlights.hpp"
#include "report/row_names.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::Cause;
using analysis::Gaps;
using analysis::GapSite;
using analysis::RunPart;
using analysis::Summary;
using model::Ns;

constexpr std::string_view meanings[] = {"your own code",   "leaving a wait", "allocating",
                                         "other calls",     "issuing work",   "on the device",
                                         "one-time set-up", "the recorder",   "launch not seen"};
static_assert(std::size(meanings) == std::size(analysis::cause_names));

constexpr std::size_t max_sites_named = 3;

using NamedTimes = std::vector<std::pair<std::string_view, Ns>>;

// "launch 58%, sync 30%".
std::string shares_text(NamedTimes times, Ns whole, std::size_t most) {
  std::erase_if(times, [](const auto& item) { return item.second == 0 || item.first.empty(); });
  std::ranges::stable_sort(times, std::greater(), &NamedTimes::value_type::second);
  times.resize(std::min(times.size(), most));
  std::string text;
  for (const auto& [name, time] : times) {
    if (!text.empty() && time < whole / 100) break;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, share_text(time, whole));
  }
  return text;
}

// `part` is null for the whole run.
std::string sites_text(const Summary& summary, const RunPart* part, Cause cause, Ns whole) {
  std::map<std::string_view, Ns> by_place;
  for (const GapSite& site : summary.gap_sites) {
    if (site.cause != cause || (part != nullptr && &summary.parts[site.part] != part)) continue;
    by_place[site.site.empty() ? site.call : site.site] += site.idle;
  }
  const std::string text = shares_text({by_place.begin(), by_place.end()}, whole, max_sites_named);
  return cause == Cause::host && !text.empty() ? "before " + text : text;
}

// Causes of up to `trifle` get no row.
Section causes_in(const Summary& summary, const RunPart* part, Ns trifle) {
  const Gaps& gaps = part != nullptr ? part->gaps : summary.gaps;
  std::vector<Row> rows;
  for (const std::size_t cause : heaviest_rows({gaps.times.begin(), gaps.times.end()})) {
    const Ns time = gaps.times.at(cause);
    if (time <= trifle) break;
    const std::string_view name = analysis::cause_names[cause];
    rows.push_back({fmt::format("{:<7} {}", name, meanings[cause]),
                    {duration_text(time), share_text(time, gaps.total())},
                    sites_text(summary, part, static_cast<Cause>(cause), gaps.total())});
  }
  return {.header = {part != nullptr ? "WHY THE LOOP WAS IDLE" : "WHY THE GPU WAS IDLE",
                     {"idle", "share"},
                     "where"},
          .size = rows.size(),
          .row = [rows](std::size_t index) { return rows[index]; },
          .ranking = first_rows(rows.size()),
          .notes_matter = true,
          .counts_rows = false};
}

// A row for each item that has idle time.
template <typename Item, typename Name>
Section idle_by(const char* title, const Summary& summary, const std::vector<Item>& items,
                Name name_of) {
  std::vector<const Item*> idle;
  for (const Item& item : items) {
    if (item.gaps.total() > 0) idle.push_back(&item);
  }
  const auto row = [&summary, idle, name_of](std::size_t index) {
    const Gaps& gaps = idle[index]->gaps;
    NamedTimes causes;
    for (const std::string_view name : analysis::cause_names) {
      causes.emplace_back(name, gaps.times.at(causes.size()));
    }
    return Row{name_of(*idle[index]),
               {duration_text(gaps.total()), share_text(gaps.total(), summary.gaps.total())},
               shares_text(causes, gaps.total(), causes.size())};
  };
  return {{title, {"idle", "share"}, "causes"}, idle.size(), row};
}

}  // namespace

std::string_view meaning_of(Cause cause) {
  return meanings[static_cast<std::size_t>(cause)];
}

Section cause_section(const Summary& summary) {
  return causes_in(summary, nullptr, 0);
}

Section main_cause_section(const Summary& summary) {
  return causes_in(summary, idle_loop(summary),
                   std::max(summary.totals.gpu_idle / 25, gpu_span(summary) / 200));
}

Section gap_site_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    const GapSite& site = summary.gap_sites[index];
    const std::string name =
        fmt::format("{:<8} {}{}", analysis::cause_names[static_cast<std::size_t>(site.cause)],
                    site.cause == Cause::host ? "before " : "", site.call);
    return Row{name,
               {duration_text(site.idle), share_text(site.idle, summary.gaps.total())},
               row_name(summary, summary.parts[site.part]) +
                   (site.site.empty() ? "" : ", at " + site.site)};
  };
  return {{"IDLE BY CALL", {"idle", "share"}, "during"}, summary.gap_sites.size(), row};
}

Section device_gap_section(const Summary& summary) {
  return idle_by("IDLE BY GPU", summary, summary.devices,
                 [](const analysis::DeviceUse& use) { return row_name(use); });
}

Section part_gap_section(const Summary& summary) {
  return idle_by("IDLE BY PART OF THE RUN", summary, summary.parts,
                 [&summary](const RunPart& part) { return row_name(summary, part); });
}

Section phase_gap_section(const Summary& summary) {
  return idle_by("IDLE BY PHASE", summary, summary.phases,
                 [](const analysis::Phase& phase) { return row_name(phase); });
}

}  // namespace kernscope::report
