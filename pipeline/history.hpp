#pragma once

#include <string>
#include <string_view>

#include "core/engine.hpp"
#include "pipeline/selection.hpp"

// The record of what has been subtracted. Users' files hold these lines and fingerprints, so
// neither may change: docs/formats.md gives their form.

namespace skymodel::io {

/// Sixteen hexadecimal digits that depend on the components alone, and not on their order, their
/// names or how the file was saved.
std::string fingerprint(const SkyModel& model);

std::string history_line(Operation operation, const ModelFile& model, const Selection& selection);

/// The lines of a history that skymodel wrote.
std::vector<std::string_view> records_in(std::string_view history);

/// The convention of each subtraction of a model from a field that no `add` has undone.
std::vector<PolConvention> standing_subtractions(std::string_view history,
                                                 std::string_view model_fingerprint,
                                                 const Field& field);

/// Stokes I, each component's at its reference frequency.
double total_flux(const SkyModel& model);

}  // namespace skymodel::io
