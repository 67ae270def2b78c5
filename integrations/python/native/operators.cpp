// Receives PyTorch's ranges for its operators. PyTorch sends them to an object of the class
// ProfilerStubs, and a build without CUDA has one that refuses. Ours is a copy of PyTorch's own
// with three functions replaced; _operators.py has checked their places against PyTorch's header.
#include <algorithm>
#include <string_view>

#include "native.hpp"

namespace kernscope::python {
namespace {

enum Slot { range_push = 3, range_pop, enabled, slot_count = 10 };
constexpr int before_slots = 2;  // The offset to the top, and the type's description.

struct Stubs {
  void* const* slots;
  const char* device = "CUDA";  // In a build without CUDA, its errors name this.
};

void* table[before_slots + slot_count];
Stubs stubs{table + before_slots};

// `aten::mm, seq = 3, op_id = 9, sizes = [[8, 4], [4, 2]], input_op_ids = [...]` becomes
// `aten::mm [[8, 4], [4, 2]]`. The numbers left out would give every call a name of its own.
void push(const Stubs* /*self*/, const char* message) {
  constexpr std::string_view sizes_mark = ", sizes = ";
  const std::string_view text = message;
  const std::size_t sizes = text.find(sizes_mark);
  const std::size_t end = std::min(text.find(", input_op_ids = "), text.size());
  const std::size_t name_end =
      std::min({text.find(", seq = "), text.find(", op_id = "), sizes, end});

  char name[512];
  char* out = std::copy_n(message, std::min(name_end, sizeof name / 2), name);
  const std::size_t shapes = sizes < end ? sizes + sizes_mark.size() : end;
  if (end > shapes + std::strlen("[]")) {
    *out++ = ' ';
    const std::size_t room = std::end(name) - out - sizeof "...";
    out = std::copy_n(message + shapes, std::min(end - shapes, room), out);
    if (end - shapes > room) out = std::fill_n(out, 3, '.');
  }
  *out = '\0';
  kernscope_phase_enter(name, reinterpret_cast<uintptr_t>(&stubs));
}

void pop(const Stubs* /*self*/) {
  kernscope_phase_leave(reinterpret_cast<uintptr_t>(&stubs));
}

bool is_enabled(const Stubs* /*self*/) {
  return true;
}

// Takes the address of PyTorch's object, and gives that of ours.
PyObject* operator_stubs(PyObject* /*module*/, PyObject* address) {
  const auto* original = static_cast<const Stubs*>(PyLong_AsVoidPtr(address));
  if (original == nullptr) return PyErr_Format(PyExc_ValueError, "not an address: %R", address);
  if (original == &stubs) return PyLong_FromVoidPtr(&stubs);
  std::copy_n(original->slots - before_slots, std::size(table), table);
  table[before_slots + range_push] = reinterpret_cast<void*>(push);
  table[before_slots + range_pop] = reinterpret_cast<void*>(pop);
  table[before_slots + enabled] = reinterpret_cast<void*>(is_enabled);
  return PyLong_FromVoidPtr(&stubs);
}

PyMethodDef functions[] = {{"operator_stubs", operator_stubs, METH_O, nullptr}, {}};

}  // namespace

bool add_operators(PyObject* module) {
  return PyModule_AddFunctions(module, functions) == 0;
}

}  // namespace kernscope::python
