#pragma once

#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// As it would be had it been read: the components as one file, and each grid of images as another.
/// So it gets the same checks, the same choice by selectors, and the same fingerprints.
/// If `held` has a path, its components came from that file, and it stays as one.
std::vector<ModelFile> as_model_files(ModelFile held, const ModelOptions& options = {});

}  // namespace skymodel::io
