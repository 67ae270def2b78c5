// One run of a timer, and the table of all.
#include "native.hpp"

namespace kernscope::python {
namespace {

struct Lap {
  PyObject base;
  kernscope_timer* timer;
};

PyTypeObject* lap_type = nullptr;

kernscope_timer* timer_of(PyObject* lap) {
  return reinterpret_cast<Lap*>(lap)->timer;
}

PyObject* begin(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  PyObject* text = nullptr;
  unsigned long long stream = 0;
  if (PyArg_ParseTuple(arguments, "UK", &text, &stream) == 0) return nullptr;
  const Owned name(encoded(text));
  Lap* lap = name ? PyObject_New(Lap, type) : nullptr;
  if (lap == nullptr) return nullptr;
  lap->timer = kernscope_timer_begin(PyBytes_AsString(name.get()), reinterpret_cast<void*>(stream));
  return &lap->base;
}

void destroy(PyObject* self) {
  kernscope_timer_release(timer_of(self));
  free_instance(self);
}

PyObject* stop(PyObject* self, PyObject* /*unused*/) {
  kernscope_timer_end(timer_of(self));
  return none();
}

PyObject* host_ns(PyObject* self, void* /*unused*/) {
  return PyFloat_FromDouble(kernscope_timer_host_ns(timer_of(self)));
}

PyObject* gpu_ns(PyObject* self, void* /*unused*/) {
  kernscope_timer_end(timer_of(self));
  PyThreadState* thread = PyEval_SaveThread();
  const double ns = kernscope_timer_gpu_ns(timer_of(self));
  PyEval_RestoreThread(thread);
  return PyFloat_FromDouble(ns);
}

template <void (*function)()>
PyObject* while_others_run(PyObject* /*module*/, PyObject* /*unused*/) {
  PyThreadState* thread = PyEval_SaveThread();
  function();
  PyEval_RestoreThread(thread);
  return none();
}

PyObject* timer_table(PyObject* module, PyObject* /*unused*/) {
  const Owned waited(while_others_run<kernscope_timers_wait>(module, nullptr));
  return take_text(kernscope_timers_table());
}

PyObject* print_at_exit(PyObject* /*module*/, PyObject* enabled) {
  const int truth = PyObject_IsTrue(enabled);
  if (truth < 0) return nullptr;
  kernscope_timers_print_at_exit(truth);
  return none();
}

PyObject* has_context(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyBool_FromLong(kernscope_has_context());
}

PyMethodDef methods[] = {{"stop", stop, METH_NOARGS, "Ends it before its block does."}, {}};
PyGetSetDef properties[] = {
    {"host_ns", host_ns, nullptr, "Ends it, and gives its time on the host.", nullptr},
    {"gpu_ns", gpu_ns, nullptr, "Ends it, and waits for its work. NaN with no GPU time.", nullptr},
    {}};
PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(begin)},
                       {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                       {Py_tp_methods, methods},
                       {Py_tp_getset, properties},
                       {}};
PyType_Spec spec = {"kernscope.Lap", sizeof(Lap), 0, Py_TPFLAGS_DEFAULT, slots};

PyMethodDef functions[] = {
    {"timer_table", timer_table, METH_NOARGS, "Waits for the timers, and gives their table."},
    {"wait_for_timers", while_others_run<kernscope_timers_wait>, METH_NOARGS,
     "Reads all timers that have ended."},
    {"reset_timers", while_others_run<kernscope_timers_reset>, METH_NOARGS, "Clears the table."},
    {"print_timers_at_exit", print_at_exit, METH_O, "Whether the table prints at exit."},
    {"has_context", has_context, METH_NOARGS, nullptr},
    {}};

}  // namespace

bool add_timers(PyObject* module) {
  return add_type(module, spec, lap_type) && PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace kernscope::python
