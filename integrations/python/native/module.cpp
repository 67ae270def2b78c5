#include "native.hpp"

namespace kernscope::python {
namespace {

PyObject* attach_recorder(PyObject* /*module*/, PyObject* path) {
  const char* library = PyBytes_AsString(path);
  if (library == nullptr) return nullptr;
  const char* failure = kernscope_recorder_attach(library);
  return failure != nullptr ? PyErr_Format(PyExc_OSError, "%s", failure) : none();
}

PyObject* flush_recorder(PyObject* /*module*/, PyObject* /*unused*/) {
  PyThreadState* thread = PyEval_SaveThread();
  kernscope_recorder_flush();
  PyEval_RestoreThread(thread);
  return none();
}

int fill(PyObject* module) {
  const bool filled =
      add_phases(module) && add_timers(module) && add_bench(module) && add_operators(module);
  return filled ? 0 : -1;
}

PyMethodDef functions[] = {{"attach_recorder", attach_recorder, METH_O, nullptr},
                           {"flush_recorder", flush_recorder, METH_NOARGS, nullptr},
                           {}};
PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(fill)}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, 0, functions, slots};

}  // namespace
}  // namespace kernscope::python

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): Python's rule.
PyMODINIT_FUNC PyInit__native() {
  return PyModuleDef_Init(&kernscope::python::definition);
}
