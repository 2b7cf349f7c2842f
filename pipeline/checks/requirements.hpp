#pragma once

#include "io/sky/model_file.hpp"
#include "pipeline/selection/selection.hpp"

// What is refused before any visibility is read.

namespace skymodel::io {

/// Throws if no model could be predicted for the selection.
void require_predictable(const Selection& selection);

/// Throws if `model` cannot be predicted for some selected field.
void require_predictable(const ModelFile& model, const Selection& selection);

}  // namespace skymodel::io
