#include "analysis/findings/straggler.hpp"

#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "model/ranks.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

enum class Role : std::uint8_t { none, computes, waits };

/// One process, from its first kernel that computes. Waits before that are part of starting up.
struct Member {
  const model::Process* process = nullptr;
  model::DeviceId device = model::unknown;
  Ns start = 0, compute_end = INT64_MIN, end = INT64_MIN;
  Ns compute = 0, occupied = 0;  // Unions: of its compute, and of that and its waits.
  std::map<model::LabelId, Ns> waits;

  Ns span() const { return end - start; }
  Ns waiting() const { return occupied - compute; }
  Ns idle() const { return span() - compute; }
};

void extend(Ns& length, Ns& until, const model::Event& event) {
  if (event.end <= until) return;
  length += event.end - std::max(event.start, until);
  until = event.end;
}

std::vector<Role> roles_of(const Evidence& evidence) {
  std::vector<Role> roles;
  for (const model::Label& label : evidence.catalog.labels) {
    const bool is_kernel = label.kind == model::Kind::kernel;
    const bool waits = is_kernel ? evidence.survey.stages[roles.size()] == Stage::communication
                                 : label.kind == model::Kind::range &&
                                       model::waits_for_ranks(evidence.catalog.strings[label.name]);
    roles.push_back(waits ? Role::waits : is_kernel ? Role::computes : Role::none);
  }
  return roles;
}

Member measure(const Evidence& evidence, const std::vector<Role>& roles, model::ProcessId process,
               bool reads_ranges) {
  Member member{&evidence.catalog.processes[process]};
  model::EventStream events(evidence.recording, [&](const model::Track& track) {
    return track.process == process && (track.lane == model::Lane::stream ||
                                        (reads_ranges && track.lane == model::Lane::ranges));
  });
  while (const model::Event* event = events.next()) {
    const Role role = roles[event->label];
    if (role == Role::none || (role == Role::waits && member.device == model::unknown)) continue;
    if (member.device == model::unknown) {
      member.device = evidence.catalog.track(*event).device;
      member.start = event->start;
    }
    if (role == Role::computes) extend(member.compute, member.compute_end, *event);
    if (role == Role::waits) member.waits[event->label] += event->duration();
    extend(member.occupied, member.end, *event);
  }
  return member;
}

// Those that have a real part of the work, for about as long as the busiest, and with it.
void keep_team(std::vector<Member>& members) {
  std::erase_if(members, [](const Member& member) { return member.compute == 0; });
  if (members.empty()) return;
  const Member busiest = std::ranges::max(members, {}, &Member::compute);
  std::erase_if(members, [&](const Member& member) {
    if (member.process == busiest.process) return false;
    const std::int32_t rank = member.process->rank, its_rank = busiest.process->rank;
    // Ranks are of one job also where their clocks disagree.
    const bool are_ranks = rank != model::unknown && its_rank != model::unknown;
    const Ns shared =
        are_ranks ? std::min(member.span(), busiest.span())
                  : std::min(member.end, busiest.end) - std::max(member.start, busiest.start);
    return (are_ranks && rank == its_rank) || member.compute <= busiest.compute / 50 ||
           shared < std::max(member.span(), busiest.span()) / 4 * 3;
  });
}

std::vector<Member> team_of(const Evidence& evidence) {
  const model::Catalog& catalog = evidence.catalog;
  std::set<model::ProcessId> processes;
  for (const model::Track& track : catalog.tracks) {
    if (track.lane == model::Lane::stream) processes.insert(track.process);
  }
  if (processes.size() < 2) return {};
  const std::vector<Role> roles = roles_of(evidence);
  std::set<model::Kind> kinds_of_wait;
  for (std::size_t id = 0; id < roles.size(); ++id) {
    if (roles[id] == Role::waits) kinds_of_wait.insert(catalog.labels[id].kind);
  }
  if (kinds_of_wait.empty() && model::ranks_of(catalog).size() < 2) return {};
  std::vector<Member> members;
  members.reserve(processes.size());
  for (const model::ProcessId process : processes) {
    members.push_back(
        measure(evidence, roles, process, kinds_of_wait.contains(model::Kind::range)));
  }
  keep_team(members);
  return members;
}

// Where no call or kernel shows the waiting, a rank that computes less and yet is no sooner done
// has spent the difference waiting.
Ns wait_for(const Member& slowest, const Member& member, bool waits_are_seen) {
  // A longer capture holds more waiting, with no one to blame.
  const Ns longer = std::max<Ns>(0, member.span() - slowest.span());
  const Ns wait = waits_are_seen
                      ? member.waiting() - slowest.waiting() - longer
                      : std::min(slowest.compute - member.compute, member.idle() - slowest.idle());
  return std::max<Ns>(0, wait);
}

std::string place_of_waits(const Evidence& evidence, const std::vector<Member>& team) {
  std::map<model::LabelId, Ns> waits;
  for (const Member& member : team) {
    for (const auto& [label, time] : member.waits) waits[label] += time;
  }
  if (waits.empty()) return "host code";
  const model::LabelId id = heaviest(waits);
  const model::Label& label = evidence.catalog.labels[id];
  return label.kind == model::Kind::kernel ? evidence.names.operation(id)
                                           : evidence.catalog.strings[label.name];
}

// Ranks that take turns on one GPU cannot gain more than it has to spare.
Ns room_on_device(const Evidence& evidence, const std::vector<Member>& team,
                  const Member& slowest) {
  if (std::ranges::count(team, slowest.device, &Member::device) == 1) return INT64_MAX;
  const auto use = std::ranges::find(evidence.summary.devices,
                                     evidence.catalog.devices[slowest.device], &DeviceUse::device);
  return use->busy + use->idle - use->compute;
}

}  // namespace

std::optional<Straggler> find_straggler(const Evidence& evidence) {
  const std::vector<Member> team = team_of(evidence);
  if (team.size() < 2) return std::nullopt;
  const bool waits_are_seen = std::ranges::any_of(team, &Member::waiting);
  const Member& slowest = *std::ranges::min_element(team, {}, [&](const Member& member) {
    return waits_are_seen ? member.waiting() : -member.compute;
  });
  if (!waits_are_seen && slowest.process->rank == model::unknown) return std::nullopt;

  const std::int64_t others = std::ssize(team) - 1;
  Ns wait = 0, compute = 0;  // Means of the others.
  for (const Member& member : team) {
    if (&member == &slowest) continue;
    wait += wait_for(slowest, member, waits_are_seen) / others;
    compute += member.compute / others;
  }
  const bool computes_more = slowest.compute - compute >= wait / 2;
  const std::string name = slowest.process->rank != model::unknown
                               ? fmt::format("rank {}", slowest.process->rank)
                               : fmt::format("process {}", slowest.process->pid);
  Finding finding{
      .id = "device-imbalance",
      .title = computes_more ? "Share the work equally" : "Speed up the straggler's host",
      .where = name,
      .evidence = fmt::format(
          "The straggler of {} is {}. The others wait {} for it on average, in {}. It computes for "
          "{}, and they for {}.",
          team.size(), name, duration_text(wait), place_of_waits(evidence, team),
          duration_text(slowest.compute), duration_text(compute)),
      .advice = computes_more
                    ? "Partition by work, such as edges and not vertices, or deal out smaller "
                      "pieces as GPUs come free. If the work is equal, check that GPU's clocks."
                    : "Its GPU is not the cause. Look at what that rank does between launches: "
                      "loading, logging, saving, or sharing its cores.",
      // With equal shares, each would take on its part of the excess.
      .saving = std::min(wait - wait / (others + 1), room_on_device(evidence, team, slowest))};
  return Straggler{std::move(finding), computes_more};
}

}  // namespace kernscope::analysis
