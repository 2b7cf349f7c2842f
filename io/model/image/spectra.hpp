#pragma once

#include "io/model/image/model_image.hpp"
#include "io/model/image/sets.hpp"
#include "io/model/model_file.hpp"

namespace skymodel::io {

/// Reads the pixels of a set as polynomials across frequency, or as steps, and notes in `model`
/// what they cover. Only its errors name the file.
ModelImage load_image(const ImageSet& set, const ModelOptions& options, ModelFile& model);

}  // namespace skymodel::io
