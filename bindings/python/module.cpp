#include <omp.h>

#include "bindings/python/values.hpp"
#include "skymodel/skymodel.h"

namespace skymodel::python {
namespace {

PyObject* exception_for(ErrorKind kind) {
  if (kind == ErrorKind::system) return PyExc_OSError;
  if (kind == ErrorKind::device) return PyExc_RuntimeError;
  return kind == ErrorKind::accuracy ? PyExc_ArithmeticError : PyExc_ValueError;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  PyErr_SetObject(exception_for(error.kind()), text_from(error.what()).ptr());
}

}  // namespace
}  // namespace skymodel::python

NB_MODULE(_core, module) {
  using namespace skymodel::python;
  // A plan that a program holds until it ends is no fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("VERSION") = skymodel_version();
  module.def("end_idle_threads",
             [] { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); });
  bind_arrays(module);
  bind_model(module);
  bind_predictor(module);
  bind_imager(module);
  bind_files(module);
}
