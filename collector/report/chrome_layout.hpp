// Decides on which row of a trace viewer each event is drawn. A row is a pid and a tid.
#pragma once

#include <map>
#include <queue>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "model/catalog.hpp"

namespace kernscope::report {

struct Place {
  std::int64_t pid = 0, tid = 0;
};

/// Hands out different ids, each the wanted one if that is free and fits a viewer's 31 bits.
class Ids {
 public:
  std::int64_t take(std::int64_t wanted);

 private:
  std::set<std::int64_t> taken_;
  std::int64_t next_spare_ = 10'000'000;  // Linux has no pid this large.
};

/// Perfetto drops a slice that overlaps another of its row without nesting in it. Such an event
/// goes to an extra row beside its own.
class ChromeLayout {
 public:
  struct Group {
    std::int64_t pid;
    std::string name;
  };
  struct Row {
    Place place;
    std::string name;
    std::size_t beside;  // The index of its main row.
  };

  explicit ChromeLayout(const model::Catalog& catalog);

  /// Takes events in time order.
  Place place(const model::Event& event);

  /// Processes of different hosts or runs can have one pid, so it may not be the real one.
  std::int64_t pid_of(model::ProcessId process) const { return groups_[process].pid; }

  /// The processes, and then one group for each GPU of each process.
  const std::vector<Group>& groups() const { return groups_; }
  const std::vector<Row>& rows() const { return rows_; }

 private:
  using Busy = std::pair<model::Ns, std::size_t>;  // Until when, and which row.

  struct Strand {
    std::size_t main_row;
    std::vector<model::Ns> open_ends;  // Of the nested slices on the main row, outermost first.
    std::priority_queue<Busy, std::vector<Busy>, std::greater<>> extra_rows;
  };

  std::size_t strand_of(const model::Track& track);
  std::int64_t gpu_pid(const model::Track& track);
  std::string row_name(const model::Track& track) const;
  std::size_t extra_row(Strand& strand, const model::Event& event);

  const model::Catalog& catalog_;
  std::map<std::pair<model::ProcessId, std::int64_t>, std::string_view> thread_names_;
  std::map<std::tuple<model::ProcessId, std::int32_t, std::int32_t>, std::string_view>
      stream_names_;
  Ids pids_;
  std::map<std::int64_t, Ids> tids_;  // By pid.
  std::map<std::pair<model::ProcessId, model::DeviceId>, std::int64_t> gpu_pids_;
  std::map<std::pair<model::ProcessId, std::int64_t>, std::size_t> thread_strands_;
  std::vector<Group> groups_;
  std::vector<Row> rows_;
  std::vector<Strand> strands_;
  std::vector<std::size_t> track_strands_;
};

}  // namespace kernscope::report
