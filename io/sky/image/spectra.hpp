#pragma once

#include "io/sky/image/sets.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// Reads the pixels of a set as one layer of polynomials across frequency, or a layer for each
/// step, and notes in `model` what they cover. Only plain SIN pixels lie where the layers say. Only
/// its errors name the file.
std::vector<Image> load_layers(const ImageSet& set, const ModelOptions& options, ModelFile& model);

}  // namespace skymodel::io
