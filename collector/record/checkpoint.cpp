#include "record/checkpoint.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "spool/text_hash.hpp"
#include "support/command_line.hpp"

namespace kernscope::record {
namespace {

// Changes with any change to what checkpoint_state.cpp lists.
constexpr int checkpoint_version = 3;

std::string path_in(const Session& session) {
  return session.folder() + "/checkpoint";
}

// Clocks start anew at each boot, so ticks from an earlier one mean nothing.
std::string first_line(std::string_view bytes) {
  static const std::string boot = read_small_file("/proc/sys/kernel/random/boot_id");
  return fmt::format("{} {:x} {:x} {}\n", checkpoint_version, spool::layout_id,
                     spool::text_hash(bytes), boot.substr(0, boot.find('\n')));
}

}  // namespace

Origin::Origin(const Session& session)
    : monotonic(session.read_monotonic()), unix_ns(spool::clock_ns(CLOCK_REALTIME)) {}

Plan plan_for(const Session& session, const Options& options, const std::string& path,
              const std::vector<std::string>& command) {
  return {Origin(session), options, std::filesystem::absolute(path),
          shareable_command_line(command), ""};
}

void write_checkpoint(const Session& session, const Archive& archive) {
  const std::string path = path_in(session), draft = path + ".new";
  const bool is_written =
      (std::ofstream(draft) << first_line(archive.bytes()) << archive.bytes() << std::flush).good();
  if (is_written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  unlink(draft.c_str());
  remove_checkpoint(session);
}

void write_checkpoint(const Session& session, Plan plan) {
  Archive archive;
  archive(plan);
  write_checkpoint(session, archive);
}

void remove_checkpoint(const Session& session) {
  unlink(path_in(session).c_str());
}

std::optional<Archive> read_checkpoint(const Session& session) {
  const std::string contents = read_small_file(path_in(session));
  std::string bytes = contents.substr(contents.find('\n') + 1);
  if (!contents.starts_with(first_line(bytes))) return std::nullopt;
  return Archive(std::move(bytes));
}

}  // namespace kernscope::record
