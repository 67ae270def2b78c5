#include "trace/python_hook.hpp"

#include <limits.h>

#include <cstdio>
#include <string_view>
#include <utility>

#include "spool/python_hook.hpp"
#include "trace/guest.hpp"
#include "trace/spool_file.hpp"

namespace kernscope::trace {

using namespace python;

void run_hook_if_pytorch(Object* module) {
  static bool has_run = false;
  const ModuleDefinition* definition = PyModule_GetDef(module);
  if (definition == nullptr) return PyErr_Clear();
  if (definition->name != std::string_view("torch._C") || std::exchange(has_run, true)) return;

  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%s/%s", session_folder(), spool::python_hook_file);
  std::FILE* script = std::fopen(path, "re");
  if (script == nullptr) return;
  constexpr int statements = 257;  // Py_file_input.
  Object* globals = PyDict_New();
  Object* result = globals != nullptr
                       ? PyRun_FileExFlags(script, path, statements, globals, globals, 0, nullptr)
                       : nullptr;
  std::fclose(script);
  if (result == nullptr) warn_once("cannot watch PyTorch: %s failed", path);
  PyErr_Clear();
  Py_DecRef(result);
  Py_DecRef(globals);
}

}  // namespace kernscope::trace
