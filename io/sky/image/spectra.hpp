#pragma once

#include "io/sky/image/sets.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// Reads the pixels of a set as one Image of polynomials across frequency, or one for each
/// step, and notes in `model` what they cover. Their positions hold only for plain SIN. Its errors
/// name the file, but its warnings do not.
std::vector<Image> load_images(const ImageSet& set, const ModelOptions& options, ModelFile& model);

}  // namespace skymodel::io
