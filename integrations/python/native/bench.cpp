#include "native.hpp"

namespace kernscope::python {
namespace {

int run_once(void* function, int64_t size) {
  const Owned result(
      PyObject_CallFunction(static_cast<PyObject*>(function), "L", static_cast<long long>(size)));
  return result && PyErr_CheckSignals() == 0 ? 0 : 1;
}

PyObject* tuple_of(const kernscope_estimate& estimate) {
  return Py_BuildValue("dddd", estimate.median_ns, estimate.low_ns, estimate.high_ns,
                       estimate.noise);
}

PyObject* list_of(const kernscope_bench_result* results, Py_ssize_t count) {
  PyObject* list = PyList_New(count);
  for (Py_ssize_t index = 0; list != nullptr && index < count; ++index) {
    const kernscope_bench_result& result = results[index];
    PyObject* row = Py_BuildValue(
        "LLNNdddiiiiii", static_cast<long long>(result.size),
        static_cast<long long>(result.samples), tuple_of(result.host), tuple_of(result.gpu),
        result.bytes_per_second, result.edges_per_second, result.share_of_peak, result.status,
        result.cuda_error, result.held, result.cold_l2, result.launch_bound, result.no_work);
    if (row == nullptr || PyList_SetItem(list, index, row) != 0) Py_CLEAR(list);
  }
  return list;
}

// The sizes are the bytes of an int64 array, or None. Gives the results, and their table.
PyObject* bench(PyObject* /*module*/, PyObject* arguments) {
  PyObject *text = nullptr, *function = nullptr, *packed = nullptr;
  unsigned long long stream = 0;
  kernscope_bench_options options{.quiet = 1};
  if (PyArg_ParseTuple(arguments, "UOOKdddiipp", &text, &function, &packed, &stream,
                       &options.max_noise, &options.min_seconds, &options.max_seconds,
                       &options.min_samples, &options.warm_ups, &options.cold_l2,
                       &options.with_latency) == 0) {
    return nullptr;
  }
  options.stream = reinterpret_cast<void*>(stream);
  const Owned name(encoded(text));
  char* sizes = nullptr;
  Py_ssize_t bytes = sizeof(int64_t);
  if (!name || (packed != Py_None && PyBytes_AsStringAndSize(packed, &sizes, &bytes) != 0)) {
    return nullptr;
  }
  const size_t count = bytes / sizeof(int64_t);
  const Owned room(PyByteArray_FromStringAndSize(
      nullptr, static_cast<Py_ssize_t>(count * sizeof(kernscope_bench_result))));
  if (!room) return nullptr;
  auto* results = reinterpret_cast<kernscope_bench_result*>(PyByteArray_AsString(room.get()));
  const char* utf8 = PyBytes_AsString(name.get());
  kernscope_bench(utf8, run_once, function, reinterpret_cast<const int64_t*>(sizes), count,
                  &options, results);
  if (PyErr_Occurred() != nullptr) return nullptr;
  return Py_BuildValue("NN", list_of(results, static_cast<Py_ssize_t>(count)),
                       take_text(kernscope_bench_table(utf8, results, count)));
}

PyMethodDef functions[] = {{"bench", bench, METH_VARARGS, nullptr}, {}};

}  // namespace

bool add_bench(PyObject* module) {
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace kernscope::python
