#pragma once

#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "record/sites/place.hpp"

namespace kernscope::record {

class ModuleFile;

/// Turns the stacks that libtrace describes into places in the user's own code. It reads only the
/// modules' files, so the process may have ended.
class Resolver {
 public:
  Resolver();
  ~Resolver();

  /// One place for a call, and for a clock read also its callers. Empty if none is the user's.
  /// A sample keeps all of its frames.
  Places resolve(std::string_view site_text);

 private:
  struct Frame;

  static std::vector<Frame> parse_frames(std::string_view fields);
  ModuleFile& module_of(const Frame& frame);
  Places resolve_call(const std::vector<Frame>& frames, bool is_launch, const std::string& kernel);
  Places resolve_read(const std::vector<Frame>& frames, bool is_wrapped);
  Places resolve_sample(const std::vector<Frame>& frames, std::size_t native_count);
  void add_sampled_frame(const Frame& frame, Places& places);
  int ordinal_of(const Frame& frame, std::span<const Place> places);

  std::map<std::pair<std::string, std::string>, std::unique_ptr<ModuleFile>> modules_;
  std::map<std::string, std::vector<std::uint64_t>>
      read_addresses_;  // By the places that they share.
};

}  // namespace kernscope::record
