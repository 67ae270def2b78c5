#include "trace/call_table.hpp"

#include "trace/cupti_library.hpp"

namespace kernscope::trace {
namespace {

// Id 0 is no function.
Function functions[2][max_callback_ids];

}  // namespace

void fill_call_table() {
  for (const Api api : {Api::runtime, Api::driver}) {
    const auto domain =
        api == Api::runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
    for (std::uint32_t id = 1; id < max_callback_ids; ++id) {
      const char* name = nullptr;
      if (cupti.GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      std::string_view plain = spool::plain_call_name(name);
      // `<<<>>>` enters through __cudaLaunchKernel in CUDA 13; users know it without the prefix.
      if (plain.starts_with("__cudaLaunch")) plain.remove_prefix(2);
      functions[static_cast<int>(api)][id] = {
          HashedText(plain), spool::classify_call(name),
          std::strstr(name, "_ptsz") != nullptr || std::strstr(name, "_ptds") != nullptr,
          argument_reader(api, id)};
    }
  }
}

const Function& function_of(Api api, std::uint32_t id) {
  return functions[static_cast<int>(api)][id < max_callback_ids ? id : 0];
}

}  // namespace kernscope::trace
