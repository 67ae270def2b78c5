// What surrounds every runtime and driver call: its correlation id, callbacks and activity record.
#pragma once

#include <cupti.h>

#include <type_traits>

namespace kernscope::sim {

struct ApiFunction {
  CUpti_CallbackDomain domain;
  CUpti_CallbackId id;
  const char* name;
  bool per_thread_stream;
};

/// Stands for the parameter struct of a function that has none.
struct NoParams {};

struct ApiCall {
  ApiFunction function;
  const void* params;
  const char* kernel_name;  // Of a launch.
  CUresult (*handler)(const void* params);
};

CUresult run_traced(const ApiCall& call);

/// Calls a handler with its own parameter type, after `prepare`.
template <auto prepare, auto handler, typename Params>
ApiCall bind_call(const ApiFunction& function, const Params& params, const char* kernel_name) {
  constexpr bool none = std::is_same_v<Params, NoParams>;
  return {function, none ? nullptr : &params, kernel_name, [](const void* erased) {
            prepare();
            if constexpr (none) {
              return handler({});
            } else {
              return handler(*static_cast<const Params*>(erased));
            }
          }};
}

inline void no_preparation() {}

}  // namespace kernscope::sim
