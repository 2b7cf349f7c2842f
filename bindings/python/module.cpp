#include <omp.h>

#include "bindings/python/messages.hpp"
#include "skymodel/skymodel.h"

NB_MODULE(_core, module) {
  using namespace skymodel::python;
  // A plan that a program holds until it ends is no fault.
  nb::set_leak_warnings(false);
  translate_errors();
  module.attr("VERSION") = skymodel_version();
  module.def("end_idle_threads",
             [] { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); });
  bind_arrays(module);
  bind_model(module);
  bind_model_files(module);
  bind_jones(module);
  bind_predictor(module);
  bind_imager(module);
  bind_files(module);
  bind_reader(module);
}
