#pragma once

#include "bindings/python/bindings.hpp"
#include "skymodel/sky_model.hpp"

namespace skymodel::python {

/// Of what _model.packed() returns.
SkyModel model_from(nb::handle packed);

}  // namespace skymodel::python
