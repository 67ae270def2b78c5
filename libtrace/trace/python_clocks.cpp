#include "trace/python_clocks.hpp"

#include <utility>

#include "trace/clock_reads.hpp"
#include "trace/guest.hpp"
#include "trace/python_api.hpp"
#include "trace/python_hook.hpp"
#include "trace/sampling.hpp"

namespace kernscope::trace {
namespace {

using namespace python;
using spool::Clock;

// Python calls through a module's table each time, so names that are bound already follow too.
void replace(Method* methods, std::string_view name, Function wrapper, Function& original) {
  for (Method* method = methods; method != nullptr && method->name != nullptr; ++method) {
    if (method->name == name && method->function != wrapper) {
      original = std::exchange(method->function, wrapper);
    }
  }
}

// `number` gives each function a wrapper of its own.
template <int number, Clock clock>
void wrap_clock(Method* methods, std::string_view name) {
  static Function original;
  const Function wrapper = [](Object* self, Object* first, Object* second, Object* third) {
    note_python_read(clock);
    return original(self, first, second, third);
  };
  replace(methods, name, wrapper, original);
}

void wrap_datetime(Object* module) {
  const ModuleDefinition* definition = PyModule_GetDef(module);
  if (definition != nullptr && definition->name == std::string_view("_datetime")) {
    if (Object* type = PyObject_GetAttrString(module, "datetime")) {
      wrap_clock<0, Clock::realtime>(reinterpret_cast<Type*>(type)->methods, "now");
      wrap_clock<1, Clock::realtime>(reinterpret_cast<Type*>(type)->methods, "utcnow");
      Py_DecRef(type);
    }
  }
  PyErr_Clear();
}

template <int number>
void wrap_loader(Method* methods, std::string_view name) {
  static Function original;
  const Function wrapper = [](Object* self, Object* module, Object* second, Object* third) {
    Object* result = original(self, module, second, third);
    if (result == nullptr) return result;
    wrap_datetime(module);
    run_hook_if_pytorch(module);
    return result;
  };
  replace(methods, name, wrapper, original);
}

// datetime is built into some interpreters and loaded by others; `_imp` starts it either way.
void watch_for_datetime() {
  Object* loaders = PyImport_ImportModule("_imp");
  if (loaders == nullptr) return PyErr_Clear();
  if (const ModuleDefinition* definition = PyModule_GetDef(loaders)) {
    wrap_loader<0>(definition->methods, "exec_builtin");
    wrap_loader<1>(definition->methods, "exec_dynamic");
  }
  PyErr_Clear();
  Py_DecRef(loaders);
}

void wrap_time(Method* methods) {
  wrap_clock<2, Clock::realtime>(methods, "time");
  wrap_clock<3, Clock::realtime>(methods, "time_ns");
  wrap_clock<4, Clock::monotonic>(methods, "perf_counter");
  wrap_clock<5, Clock::monotonic>(methods, "perf_counter_ns");
  wrap_clock<6, Clock::monotonic>(methods, "monotonic");
  wrap_clock<7, Clock::monotonic>(methods, "monotonic_ns");
}

bool is_known_python = false;
Object* (*initialise_time)() = nullptr;

// Python imports `time` while it starts, before any script runs.
Object* on_time_import() {
  show_python_thread(PyGILState_GetThisThreadState());
  Object* made = initialise_time();
  if (made != nullptr && type_of(made) == &PyModuleDef_Type) {
    wrap_time(reinterpret_cast<ModuleDefinition*>(made)->methods);
    watch_for_datetime();
  }
  return made;
}

}  // namespace

/// For a Python that was running before this library came. The caller holds the GIL.
KERNSCOPE_EXPORT void kernscope_trace_watch_python() {
  if (!is_known_python) return;
  if (Object* time = PyImport_ImportModule("time")) {
    if (const ModuleDefinition* definition = PyModule_GetDef(time)) wrap_time(definition->methods);
    Py_DecRef(time);
  }
  PyErr_Clear();
  if (Object* datetime = PyImport_ImportModule("_datetime")) {
    wrap_datetime(datetime);
    Py_DecRef(datetime);
  }
  PyErr_Clear();
}

void watch_python_clocks() {
  is_known_python = true;
  if (Py_IsInitialized() != 0) return;
  for (BuiltInModule* module = PyImport_Inittab; module->name != nullptr; ++module) {
    if (module->name != std::string_view("time")) continue;
    initialise_time = std::exchange(module->initialise, on_time_import);
  }
}

}  // namespace kernscope::trace
