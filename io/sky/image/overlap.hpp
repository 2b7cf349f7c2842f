#pragma once

#include <span>

#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// Warns where another model has flux at an image's brightest pixel, as the list that an imager
/// wrote beside the image does.
void warn_of_overlaps(std::span<ModelFile> models);

}  // namespace skymodel::io
