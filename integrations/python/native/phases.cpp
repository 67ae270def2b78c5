// `phase` and `note`, which run in users' inner loops.
#include "native.hpp"

namespace kernscope::python {
namespace {

// It holds no state of a run, so threads and recursive calls can share one.
struct Phase {
  PyObject base;
  PyObject* name;
  PyObject* utf8;  // Made when a profiler first needs it.
};

PyTypeObject* phase_type = nullptr;
PyObject* decorator = nullptr;

Phase& as_phase(PyObject* object) {
  return *reinterpret_cast<Phase*>(object);
}

PyObject* decorate(PyObject* name, PyObject* function) {
  if (decorator == nullptr) return PyErr_Format(PyExc_ImportError, "import kernscope first");
  return PyObject_CallFunctionObjArgs(decorator, name, function, nullptr);
}

PyObject* make_phase(PyObject* /*module*/, PyObject* name) {
  if (!PyUnicode_Check(name)) return decorate(Py_None, name);
  Phase* phase = PyObject_New(Phase, phase_type);
  if (phase == nullptr) return nullptr;
  Py_INCREF(name);
  phase->name = name;
  phase->utf8 = nullptr;
  return &phase->base;
}

PyObject* construct(PyTypeObject* /*type*/, PyObject* arguments, PyObject* /*keywords*/) {
  PyObject* name = nullptr;
  return PyArg_ParseTuple(arguments, "U", &name) != 0 ? make_phase(nullptr, name) : nullptr;
}

void destroy(PyObject* self) {
  Py_DECREF(as_phase(self).name);
  Py_XDECREF(as_phase(self).utf8);
  free_instance(self);
}

PyObject* enter(PyObject* self, PyObject* /*unused*/) {
  if (kernscope_is_profiled() != 0) {
    Phase& phase = as_phase(self);
    if (phase.utf8 == nullptr) phase.utf8 = encoded(phase.name);
    if (phase.utf8 == nullptr) return nullptr;
    kernscope_phase_enter(PyBytes_AsString(phase.utf8), reinterpret_cast<uintptr_t>(self));
  }
  return none();
}

PyObject* leave(PyObject* self, PyObject* const* /*exception*/, Py_ssize_t /*count*/) {
  kernscope_phase_leave(reinterpret_cast<uintptr_t>(self));
  return none();
}

PyObject* call(PyObject* self, PyObject* arguments, PyObject* /*keywords*/) {
  PyObject* function = nullptr;
  if (PyArg_ParseTuple(arguments, "O:phase", &function) == 0) return nullptr;
  return decorate(as_phase(self).name, function);
}

// So that a model which holds one can be pickled and copied.
PyObject* reduce(PyObject* self, PyObject* /*unused*/) {
  return Py_BuildValue("O(O)", phase_type, as_phase(self).name);
}

PyObject* set_decorator(PyObject* /*module*/, PyObject* function) {
  Py_INCREF(function);
  Py_XDECREF(decorator);
  decorator = function;
  return none();
}

PyObject* is_profiled(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyBool_FromLong(kernscope_is_profiled());
}

PyObject* note(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  if (count != 2) return PyErr_Format(PyExc_TypeError, "note() takes a name and a number");
  const Owned name(encoded(arguments[0]));
  if (!name) return nullptr;
  if (PyIndex_Check(arguments[1]) != 0) {
    int overflow = 0;
    const long long integer = PyLong_AsLongLongAndOverflow(arguments[1], &overflow);
    if (overflow == 0 && PyErr_Occurred() == nullptr) {
      kernscope_note_integer(PyBytes_AsString(name.get()), integer);
      return none();
    }
    PyErr_Clear();  // A tensor offers an index whatever it holds.
  }
  const double real = PyFloat_AsDouble(arguments[1]);
  if (PyErr_Occurred() != nullptr) return nullptr;
  kernscope_note(PyBytes_AsString(name.get()), real);
  return none();
}

PyMethodDef methods[] = {{"__enter__", enter, METH_NOARGS, nullptr},
                         {"__exit__", as_method(leave), fast_call, nullptr},
                         {"__reduce__", reduce, METH_NOARGS, nullptr},
                         {}};
PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(construct)},
                       {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                       {Py_tp_call, reinterpret_cast<void*>(call)},
                       {Py_tp_methods, methods},
                       {}};
PyType_Spec spec = {"kernscope.Phase", sizeof(Phase), 0, Py_TPFLAGS_DEFAULT, slots};

PyMethodDef functions[] = {
    {"phase", make_phase, METH_O,
     "phase(name, /)\n--\n\nA named range for a profiler to time: a context manager or decorator."},
    {"note", as_method(note), fast_call,
     "note(name, number, /)\n--\n\nAttaches a number to the thread's open phase, or to the run."},
    {"is_profiled", is_profiled, METH_NOARGS, nullptr},
    {"set_decorator", set_decorator, METH_O, nullptr},
    {}};

}  // namespace

bool add_phases(PyObject* module) {
  return add_type(module, spec, phase_type) && PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace kernscope::python
