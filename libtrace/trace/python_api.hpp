// What libtrace uses of CPython, without its headers. The symbols are weak: null in any other
// program.
#pragma once

#include <sys/types.h>

#include "trace/raw_field.hpp"

namespace kernscope::trace::python {

struct Object;
using Function = Object* (*)(Object*, Object*, Object*, Object*);  // Covers every calling form.

struct Method {
  const char* name;
  Function function;
  int flags;
  const char* documentation;
};

struct ModuleDefinition {
  void* base[5];
  const char* name;
  void* unused[2];
  Method* methods;
};

struct Type {
  void* base[6];
  void (*deallocate)(Object*);
  void* unused[22];
  Method* methods;
};

struct BuiltInModule {
  const char* name;
  Object* (*initialise)();
};

static_assert(offsetof(ModuleDefinition, methods) == 64 && offsetof(Type, methods) == 232);

#define KERNSCOPE_WEAK extern "C" __attribute__((weak, visibility("default")))
KERNSCOPE_WEAK Type PyCode_Type, PyModuleDef_Type;
KERNSCOPE_WEAK char _PyRuntime[];  // NOLINT: CPython's name.
KERNSCOPE_WEAK BuiltInModule* PyImport_Inittab;
KERNSCOPE_WEAK const char* Py_GetVersion();
KERNSCOPE_WEAK int Py_IsInitialized();
KERNSCOPE_WEAK void Py_DecRef(Object*);
KERNSCOPE_WEAK void PyErr_Clear();
KERNSCOPE_WEAK void* PyGILState_GetThisThreadState();
KERNSCOPE_WEAK int PyCode_Addr2Line(const Object* code, int offset);
KERNSCOPE_WEAK ssize_t PyUnicode_AsWideChar(Object* text, wchar_t* room, ssize_t size);
KERNSCOPE_WEAK Object* PyImport_ImportModule(const char* name);
KERNSCOPE_WEAK Object* PyObject_GetAttrString(Object*, const char* name);
KERNSCOPE_WEAK ModuleDefinition* PyModule_GetDef(Object* module);
KERNSCOPE_WEAK Object* PyModule_Create2(ModuleDefinition*, int);
KERNSCOPE_WEAK Object* PyDict_New();
KERNSCOPE_WEAK Object* PyRun_FileExFlags(void* file, const char* name, int start, Object* globals,
                                         Object* locals, int closes, void* flags);
#undef KERNSCOPE_WEAK

inline const Type* type_of(const void* object) {
  return field_at<const Type*>(object, sizeof(ssize_t));
}

}  // namespace kernscope::trace::python
