// Puts into words where a process stands: the place to look when it hangs, or has been killed.
#pragma once

#include "model/catalog.hpp"
#include "record/flights.hpp"

namespace kernscope::record {

struct OpenCall {
  std::string name;  // Empty if there is none.
  model::SiteId site = 0;
  model::Ns start = 0;
};

class OpenWork {
 public:
  OpenWork(const model::Catalog& catalog, model::ProcessId process, model::Ns now, bool by_exec);

  /// The ranges come outermost first.
  void add_thread(std::int64_t thread, const OpenCall& call, std::span<const model::Event> ranges);
  void add_loose_ranges(std::vector<model::Event> ranges);
  void add_flights(std::span<const Flight> flights);

  std::vector<std::string> sentences;

 private:
  void add(const std::string& subject, const std::string& state);
  std::string age(model::Ns start) const;
  std::string place(model::SiteId site) const;
  std::string range_list(std::span<const model::Event> ranges, std::string_view separator) const;

  const model::Catalog& catalog_;
  model::ProcessId process_;
  model::Ns now_;
  bool by_exec_;
};

/// Replaces the notices of an earlier moment.
void set_open_work_notices(std::span<const std::string> sentences, std::int64_t program,
                           model::Catalog& catalog);

}  // namespace kernscope::record
