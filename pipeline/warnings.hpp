#pragma once

#include <string>
#include <vector>

#include "pipeline/selection.hpp"
#include "pipeline/statistics.hpp"

namespace skymodel::io {

using Warnings = std::vector<std::string>;

/// What can be seen before any visibility is read.
Warnings warnings_about(const Description& file);
Warnings warnings_about(const ModelFile& model, const Selection& selection);

/// What the data say of a model that was subtracted from them.
Warnings warnings_about(const Statistics& fit, PolConvention convention);

}  // namespace skymodel::io
