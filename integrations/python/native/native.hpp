// kernscope._native: libkernscope.so for Python. It keeps to the stable ABI of 3.9.
#pragma once

#define Py_LIMITED_API 0x03090000
#include <Python.h>

#include <cstring>

#include "kernscope/kernscope.h"
#include "kernscope/layers.h"

namespace kernscope::python {

// CPython has called such functions in the same way since 3.7, but names the flag only from 3.10.
constexpr int fast_call = 0x80;

template <typename Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

/// Owns a reference, or holds null.
class Owned {
 public:
  explicit Owned(PyObject* object) : object_(object) {}
  Owned(const Owned&) = delete;
  ~Owned() { Py_XDECREF(object_); }

  PyObject* get() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  PyObject* object_;
};

/// The UTF-8 of a str, as new bytes. A lone surrogate, as from a file's name, is spelled out.
inline PyObject* encoded(PyObject* text) {
  if (!PyUnicode_Check(text)) {
    return PyErr_Format(PyExc_TypeError, "a name must be a str, not %R", Py_TYPE(text));
  }
  if (PyObject* bytes = PyUnicode_AsUTF8String(text)) return bytes;
  PyErr_Clear();
  return PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
}

/// Frees a text of the library's, and gives it as a str.
inline PyObject* take_text(char* text) {
  if (text == nullptr) return PyErr_NoMemory();
  PyObject* copy =
      PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "replace");
  kernscope_free(text);
  return copy;
}

inline PyObject* none() {
  Py_INCREF(Py_None);
  return Py_None;
}

/// Makes the type once, as the module may be loaded under two names, and lists it in the module.
inline bool add_type(PyObject* module, PyType_Spec& spec, PyTypeObject*& type) {
  if (type == nullptr) type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  return type != nullptr && PyObject_SetAttrString(module, std::strrchr(spec.name, '.') + 1,
                                                   reinterpret_cast<PyObject*>(type)) == 0;
}

inline void free_instance(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  PyObject_Free(object);
  Py_DECREF(type);
}

bool add_phases(PyObject* module);
bool add_timers(PyObject* module);
bool add_bench(PyObject* module);
bool add_operators(PyObject* module);

}  // namespace kernscope::python
