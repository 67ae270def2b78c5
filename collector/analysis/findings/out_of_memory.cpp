#include <fmt/core.h>

#include "analysis/findings/places.hpp"
#include "analysis/findings/pointers.hpp"
#include "analysis/memory/memory_use.hpp"
#include "support/units.hpp"

namespace kernscope::analysis {
namespace {

constexpr std::size_t max_named_holders = 3;

std::string amount(std::int64_t bytes) {
  return bytes > 0 ? size_text(bytes) : "nothing";
}

std::string request_sentence(const MemoryFailure& failure) {
  const bool on_gpu = failure.pool <= Pool::tensors;
  std::string text = fmt::format("{} could not get {} {}",
                                 failure.pool == Pool::tensors ? "PyTorch" : failure.origin.call,
                                 failure.bytes > 0 ? size_text(failure.bytes) : "its memory",
                                 on_gpu ? "on " + pool_text(Pool::device, failure.device)
                                        : fmt::format("({})", name_of(failure.pool)));
  const std::optional<std::int64_t> held = failure.held_in_pool();
  if (!held) return text + '.';
  text += ", where the program held " + amount(*held);
  if (failure.capacity > 0) text += " of " + size_text(failure.capacity);
  if (const auto tensors = failure.held[Pool::tensors]; tensors && on_gpu) {
    text += fmt::format(", with {} in tensors", amount(*tensors));
  }
  return text + '.';
}

std::string holder_sentence(const std::vector<Holder>& holders) {
  std::vector<std::string> named;
  for (const Holder& holder : holders) {
    if (holder.origin.place().empty() || named.size() == max_named_holders) continue;
    named.push_back(fmt::format("{} from {}", size_text(holder.bytes), holder.origin.place()));
  }
  return named.empty() ? "" : fmt::format(" That includes {}.", listed(named));
}

std::string advice_for(const MemoryFailure& failure) {
  if (failure.was_retried) {
    return "Freeing a cache to try again waits for the GPU. Use a smaller batch or fan-out.";
  }
  const auto tensors = failure.held[Pool::tensors], reserved = failure.held[Pool::reserved];
  if (failure.pool == Pool::tensors && tensors && reserved &&
      *reserved - *tensors >= failure.bytes) {
    return "Enough was reserved, but in pieces: set "
           "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
  }
  if (failure.capacity > 0 && failure.bytes > failure.capacity) {
    return "The request exceeds the whole GPU: check its size, or work in parts.";
  }
  const std::optional<std::int64_t> held = failure.held.on_gpu();
  if (held && failure.bytes > 0 && failure.bytes < failure.capacity / 10 * 8 - *held) {
    return "The request should fit: look in nvidia-smi for other processes, and for a limit on "
           "this one.";
  }
  if (!held && failure.holders.empty()) {
    return "Use a smaller batch or fan-out. Record with kernscope to see what held the memory.";
  }
  return "Use a smaller batch or fan-out, or free the largest sooner. --print-memory lists them.";
}

}  // namespace

std::optional<Finding> out_of_memory(const Summary& summary) {
  if (!summary.memory || summary.memory->failures.empty()) return std::nullopt;
  const MemoryFailure& failure = *summary.memory->main_failure();
  std::string evidence = request_sentence(failure);
  if (failure.was_retried) evidence += " A second try succeeded.";
  evidence += holder_sentence(failure.holders);
  if (const std::int64_t count = summary.memory->failure_count; count > 1) {
    evidence += fmt::format(" {} failed in all.", count_of(count, "allocation"));
  }
  return Finding{.id = "out-of-memory",
                 .title = failure.was_retried ? "Leave more memory free" : "Use less memory",
                 .where = failure.origin.place(),
                 .evidence = evidence,
                 .advice = advice_for(failure)};
}

}  // namespace kernscope::analysis
