#include "analysis/replay/set_up_calls.hpp"

#include "support/scattered.hpp"

namespace kernscope::analysis {
namespace {

// Loading a kernel takes longer than this, and launching one does not.
constexpr Ns slow_launch = 100'000;

// For other calls. Allocating a lot of memory can take milliseconds every time.
constexpr Ns slow_call = 1'000'000, slow_allocation = 20'000'000;

}  // namespace

// The first call of its name on a device, or the first launch of its kernel.
bool SetUpCalls::is_first(const Step& step) {
  const bool by_kernel = step.call_class == CallClass::launch && !step.work.empty();
  const model::Label& label =
      catalog_.label(by_kernel ? step.work.front().operation->event : step.call);
  const auto process = static_cast<std::uint64_t>(catalog_.track(step.call).process);
  const auto device = static_cast<std::uint8_t>(step.device);
  return seen_.insert(scattered(process << 40 | std::uint64_t{device} << 32 | label.name)).second;
}

bool SetUpCalls::adds_memory(const Step& step) {
  std::int64_t& spare = spare_allocations_[catalog_.track(step.call).process];
  if (step.call_class == CallClass::release && step.own <= slow_allocation) ++spare;
  if (step.call_class != CallClass::allocate) return false;
  if (spare == 0) return true;
  --spare;
  return false;
}

Ns SetUpCalls::share_of(const Step& step) {
  if (step.call_class == CallClass::setup) return step.own;
  const bool first = is_first(step);
  const bool launches =
      step.call_class == CallClass::launch || step.call_class == CallClass::graph_launch;
  if (launches) return first && step.own > slow_launch ? step.own : 0;
  if (step.blocks && step.call_class != CallClass::release) return 0;
  if (step.call_class == CallClass::copy || step.call_class == CallClass::teardown) return 0;
  if (!manages_memory(step.call_class)) {
    // Calls that analysis has no use for are quick, unless they start a library or a context.
    return step.own > slow_call && (first || step.call_class == CallClass::other ||
                                    step.call_class == CallClass::handle)
               ? step.own
               : 0;
  }
  // cudaFree(0) is how programs and libraries start CUDA, and the first allocations do so too.
  const std::string& name = catalog_.strings[catalog_.label(step.call).name];
  const bool pins = name.find("Host") != std::string::npos;
  const bool may_start_cuda = !pins && (step.adds_memory || first || name == "cudaFree");
  return may_start_cuda && step.own > slow_allocation ? step.own : 0;
}

}  // namespace kernscope::analysis
