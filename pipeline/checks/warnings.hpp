#pragma once

#include "io/sky/model_file.hpp"
#include "pipeline/selection/selection.hpp"
#include "pipeline/statistics.hpp"

namespace skymodel::io {

/// What can be seen before any visibility is read.
Warnings warnings_about(const Selection& selection, Operation operation);
Warnings warnings_about(const ModelFile& model, const Selection& selection);

/// Those of its reader that still hold with or without a beam, and any doubt about giving it one.
Warnings warnings_about_fluxes(const ModelFile& model, bool has_beam);

/// For a model of offsets that are to be taken from `centre`, if its file states another.
std::optional<Warning> made_for_another_centre(const ModelFile& model, const Direction& centre);

/// What the data say of a model that was subtracted from them.
Warnings warnings_about(const Statistics& fit, Operation operation, const Selection& selection,
                        std::size_t models);

}  // namespace skymodel::io
