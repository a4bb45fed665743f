// Converts between Python's objects and C++, through the stable ABI, so that one build serves every Python
// from 3.10 on.
#pragma once

#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <typeinfo>
#include <vector>

#include "analyzer/results/cell.h"

namespace kreel::analyzer::python {

// Python has an exception set.
struct Raised : std::exception {};

struct Unreference {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};
using Object = std::unique_ptr<PyObject, Unreference>;

// Takes over the result of a call of Python. Throws Raised for null.
Object own(PyObject* object);

// Of a bytes object, and of a list of them.
std::string to_string(PyObject* bytes);
std::vector<std::string> to_strings(PyObject* list);

Object to_python(const Cell& cell);
Object to_python(std::string_view text);
template <typename Items, typename Convert>
Object to_tuple(const Items& items, Convert convert) {
  Object tuple = own(PyTuple_New(std::ssize(items)));
  for (Py_ssize_t i = 0; const auto& item : items) PyTuple_SetItem(tuple.get(), i++, convert(item).release());
  return tuple;
}
Object to_python(std::span<const std::string> texts);

// A capsule that owns a C++ object.
template <typename Held>
Object wrap(Held held) {
  auto owned = std::make_unique<Held>(std::move(held));
  Object capsule = own(PyCapsule_New(owned.get(), typeid(Held).name(), [](PyObject* self) {
    delete static_cast<Held*>(PyCapsule_GetPointer(self, typeid(Held).name()));
  }));
  std::ignore = owned.release();
  return capsule;
}
template <typename Held>
Held& unwrap(PyObject* capsule) {
  void* held = PyCapsule_GetPointer(capsule, typeid(Held).name());
  if (held == nullptr) throw Raised();
  return *static_cast<Held*>(held);
}

// Lets other Python threads run while it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { PyEval_RestoreThread(state_); }

  // Throws Raised after Ctrl-C. Call it on the thread that made this.
  void poll();

 private:
  PyThreadState* state_;
  std::chrono::steady_clock::time_point next_poll_ = std::chrono::steady_clock::now();
};

// Runs `work(poll)` without the GIL.
auto without_gil(const auto& work) {
  WithoutGil released;
  return work(std::function<void()>([&] { released.poll(); }));
}

using Arguments = std::span<PyObject* const>;

// Adds the exceptions Error and UsageError.
void add_errors(PyObject* module);
// Runs a function of the module, and turns its exception into Python's.
PyObject* call(Object (*function)(Arguments), Arguments arguments, size_t expected);

}  // namespace kreel::analyzer::python
