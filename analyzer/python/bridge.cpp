#include "analyzer/python/bridge.h"

#include "format/base/error.h"
#include "format/base/printable.h"

namespace kreel::analyzer::python {
namespace {

PyObject* error_type = nullptr;
PyObject* usage_error_type = nullptr;

}  // namespace

Object own(PyObject* object) {
  if (object == nullptr) throw Raised();
  return Object(object);
}

std::string to_string(PyObject* bytes) {
  char* data = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(bytes, &data, &size) != 0) throw Raised();
  return {data, static_cast<size_t>(size)};
}

std::vector<std::string> to_strings(PyObject* list) {
  const Py_ssize_t size = PyList_Size(list);
  if (size < 0) throw Raised();
  std::vector<std::string> texts;
  for (Py_ssize_t i = 0; i < size; ++i) texts.push_back(to_string(PyList_GetItem(list, i)));
  return texts;
}

Object to_python(std::string_view text) {
  return own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

Object to_python(std::span<const std::string> texts) {
  return to_tuple(texts, [](std::string_view text) { return to_python(text); });
}

Object to_python(const Cell& cell) {
  switch (cell.kind) {
    case CellKind::null:
      return own(Py_NewRef(Py_None));
    case CellKind::integer:
      return own(PyLong_FromLongLong(cell.as_integer()));
    case CellKind::unsigned_integer:
    case CellKind::address:
      return own(PyLong_FromUnsignedLongLong(cell.bits));
    case CellKind::real:
      return own(PyFloat_FromDouble(cell.as_real()));
    case CellKind::bytes:
      return own(PyBytes_FromStringAndSize(cell.bytes.data(), std::ssize(cell.bytes)));
    default:
      return to_python(cell.bytes);
  }
}

void WithoutGil::poll() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_poll_) return;
  next_poll_ = now + std::chrono::milliseconds(100);
  PyEval_RestoreThread(state_);
  const int status = PyErr_CheckSignals();
  state_ = PyEval_SaveThread();
  if (status != 0) throw Raised();
}

void add_errors(PyObject* module) {
  error_type = own(PyErr_NewExceptionWithDoc(
                       "kreel.Error", "The work could not be done. The message says why.", nullptr, nullptr))
                   .release();
  const Object bases = own(PyTuple_Pack(2, error_type, PyExc_ValueError));
  usage_error_type =
      own(PyErr_NewExceptionWithDoc("kreel.UsageError", "An option, a name or a query is wrong.", bases.get(),
                                    nullptr))
          .release();
  if (PyModule_AddObjectRef(module, "Error", error_type) != 0 ||
      PyModule_AddObjectRef(module, "UsageError", usage_error_type) != 0)
    throw Raised();
}

PyObject* call(Object (*function)(Arguments), Arguments arguments, size_t expected) try {
  if (arguments.size() != expected) throw UsageError("expected " + std::to_string(expected) + " arguments");
  return function(arguments).release();
} catch (const Raised&) {
  return nullptr;
} catch (const std::bad_alloc&) {
  return PyErr_NoMemory();
} catch (const std::exception& error) {
  PyErr_SetString(dynamic_cast<const UsageError*>(&error) != nullptr ? usage_error_type : error_type,
                  printable_lines(error.what()).c_str());
  return nullptr;
}

}  // namespace kreel::analyzer::python
