#include "bindings/python/messages.hpp"

#include "bindings/python/values.hpp"

namespace skymodel::python {
namespace {

nb::object from_messages(const char* name) {
  return nb::module_::import_("skymodel._messages").attr(name);
}

PyObject* exception_for(ErrorKind kind) {
  if (kind == ErrorKind::system) return PyExc_OSError;
  if (kind == ErrorKind::device) return PyExc_RuntimeError;
  return kind == ErrorKind::accuracy ? PyExc_ArithmeticError : PyExc_ValueError;
}

void set_error(nb::handle type, const char* code, const char* text) {
  const nb::object error = from_messages("library_error")(type, code, text_from(text));
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  set_error(exception_for(error.kind()), error.code(), error.what());
} catch (const WrongType& error) {
  set_error(PyExc_TypeError, "usage", error.what());
} catch (const std::bad_alloc&) {
  set_error(PyExc_MemoryError, "memory", "out of memory");
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator(translate);
}

void warn(const std::string& code, const std::string& text) {
  const nb::gil_scoped_acquire calling;
  from_messages("warn")(code, text_from(text));
}

void warn_of(const Warnings& warnings) {
  for (const auto& [code, text] : warnings) warn(code, text);
}

}  // namespace skymodel::python
