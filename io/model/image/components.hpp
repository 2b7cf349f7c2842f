#pragma once

#include "io/model/image/model_image.hpp"
#include "io/model/model_file.hpp"

namespace skymodel::io {

/// Adds a point for each pixel of each layer that is not zero. Stokes parameters that vary across
/// frequency each get their own, since a component has one polynomial.
void add_pixels(ModelFile& model, const ModelImage& image, const ModelOptions& options);

}  // namespace skymodel::io
