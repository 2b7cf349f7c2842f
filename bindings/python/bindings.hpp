#pragma once

#include <nanobind/nanobind.h>

// The module skymodel._core. It is private: python/skymodel checks what users give, and passes it
// on.

namespace skymodel::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_model(nb::module_& module);
void bind_model_files(nb::module_& module);
void bind_jones(nb::module_& module);
void bind_predictor(nb::module_& module);
void bind_imager(nb::module_& module);
void bind_files(nb::module_& module);
void bind_reader(nb::module_& module);

template <typename Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release working;
  return work();
}

}  // namespace skymodel::python
