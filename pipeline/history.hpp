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

/// How many more times a model has been subtracted from a field than added to it.
int times_subtracted(std::string_view history, std::string_view model_fingerprint, int field_id);

/// Stokes I, each component's at its reference frequency.
double total_flux(const SkyModel& model);

}  // namespace skymodel::io
