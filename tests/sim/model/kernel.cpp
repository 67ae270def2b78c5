#include "model/kernel.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "model/hardware.hpp"

namespace {

// The parameters of a demangled signature, last first.
std::vector<std::string_view> parameters_of(std::string_view signature) {
  std::vector<std::string_view> parameters;
  if (!signature.ends_with(')')) return parameters;
  int depth = 0;
  std::size_t end = signature.size() - 1;
  for (std::size_t at = end; depth >= 0 && at-- > 0;) {
    const char letter = signature[at];
    depth += (letter == ')' || letter == '>') - (letter == '(' || letter == '<');
    if (depth < 0 || (depth == 0 && letter == ',')) {
      parameters.push_back(signature.substr(at + 1, end - at - 1));
      end = at;
    }
  }
  return parameters;
}

std::vector<int> pointer_parameters(const std::string& mangled_name) {
  char* signature = abi::__cxa_demangle(mangled_name.c_str(), nullptr, nullptr, nullptr);
  const auto parameters = parameters_of(signature ? signature : "");
  std::vector<int> pointers;
  auto index = static_cast<int>(parameters.size());
  for (const std::string_view type : parameters) {
    --index;
    if (type.ends_with('*')) pointers.push_back(index);
  }
  std::free(signature);
  return pointers;
}

}  // namespace

CUfunc_st::CUfunc_st(std::string mangled_name)
    : name(std::move(mangled_name)),
      spins(name.find("spin") != std::string::npos),
      pointers(pointer_parameters(name)) {}

namespace kernscope::sim {

std::int64_t warp_slots(std::int64_t threads_per_block) {
  using namespace hardware;
  return std::max<std::int64_t>((threads_per_block + warp_size - 1) / warp_size,
                                warps_per_multiprocessor / blocks_per_multiprocessor);
}

}  // namespace kernscope::sim
